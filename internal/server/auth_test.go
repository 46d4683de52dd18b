package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/internal/hosting/tokens"
)

// browser returns a caller that keeps cookies.
func (r *rig) browser() caller {
	c := r.caller
	client := *c.client
	client.Jar, _ = cookiejar.New(nil)
	c.client = &client
	return c
}

func (r *rig) follow(c caller, link string) reply {
	r.t.Helper()
	return c.get(strings.TrimPrefix(link, r.url))
}

func TestALoginLinkWorksOnceAndEndsWithItsToken(t *testing.T) {
	r, ada, _ := startShared(t, Options{})
	path := ada.create("")
	browser := r.browser()
	equal(t, "a stranger at the lobby", browser.get("/").header.Get("Location"), "/login")
	link := parse[loginLink](ada.post("/v1/login", "")).URL
	cookie := r.follow(browser, link).header.Get("Set-Cookie")
	if !strings.Contains(cookie, "HttpOnly") || !strings.Contains(cookie, "SameSite=Strict") {
		t.Errorf("the cookie is %s", cookie)
	}
	equal(t, "role", browser.get(path).status().Role, "owner")
	equal(t, "the lobby", browser.get("/").code, 200)
	equal(t, "the link again", r.follow(r.browser(), link).code, 401)
	equal(t, "the link in another spelling", r.follow(r.browser(), link+"%0A").code, 401)
	_, code, _ := strings.Cut(link, "=")
	r.sending("Cookie", loginCookie+"="+code).get(path).refused(401, "token")

	token := strings.TrimPrefix(ada.header.Get("Authorization"), "Bearer ")
	stale := r.host.Passes.Sign(hosting.ForSession, tokens.HashOf(token), time.Now().Add(-time.Second))
	r.sending("Cookie", loginCookie+"="+stale).get(path).refused(401, "token")
	browser.post("/logout", "").ok()
	browser.get(path).refused(401, "/login")
	equal(t, "a wrong token in the form", browser.post("/login", "token=x").code, 401)
	browser.post("/login", "token=+"+token).ok()
	guest := r.as(parse[shareLink](browser.post(path+"/share", "")).Token)
	guest.get(path).ok()

	if _, err := tokens.Revoke(r.options.Tokens, "ada"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []caller{ada, browser, guest} {
		c.get(path).refused(401, "token")
	}
}

func TestAShareLinkOpensOneSimulationUntilRevoked(t *testing.T) {
	r, ada, _ := startShared(t, Options{})
	first, second := ada.create(`"nap_ms": 1`), ada.create("")
	steer := parse[shareLink](ada.post(first+"/share", `{"role": "steer"}`))
	watch := parse[shareLink](ada.post(second+"/share", ""))
	browser := r.browser()
	page := r.follow(browser, steer.URL+"?mode=fat").header.Get("Location")
	equal(t, "the page", page, "/?mode=fat&sim="+filepath.Base(first))
	equal(t, "its answer", browser.get(page).code, 200)
	browser.get(second).refused(401, "token")
	r.follow(browser, watch.URL).ok()
	equal(t, "roles", browser.get(first).status().Role+" "+browser.get(second).status().Role, "steer watch")
	if list := ada.get(first + "/share").ok(); !strings.Contains(list, steer.ID) || strings.Contains(list, "sha256") {
		t.Errorf("the list is %s", list)
	}

	answer := browser.begin(t.Context(), first)
	ada.do("DELETE "+first+"/share/"+steer.ID, "").ok()
	(<-answer).refused(401, "revoked")
	browser.get(first).refused(401, "revoked")
	r.follow(browser, steer.URL).refused(404, "revoked")
	ada.do("DELETE "+second, "").ok()
	r.as(watch.Token).get(second).refused(401, "revoked")
}

func TestAWatchLinkCannotSteerAServerWithoutTokens(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	link, browser := parse[shareLink](r.post(path+"/share", "")), r.browser()
	r.follow(browser, link.URL).ok()
	browser.post(path+"/step", "").refused(403, "watch")
	r.as(link.Token).post(path+"/step", "").refused(403, "watch")

	owner := r.browser().sending("Sec-Fetch-Site", "same-origin")
	owner.get(path).ok()
	r.follow(owner, link.URL).ok()
	equal(t, "the owner, after trying the link", owner.get(path).status().Role, "owner")
}

func TestOtherSitesAndNamesAreRefused(t *testing.T) {
	r := start(t, Options{})
	path := r.create("")
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1", r.url + ".other.example"} {
		r.sending("Origin", origin).post(path+"/step", "").refused(403, "Origin")
	}
	for _, host := range []string{"other.example", "localhost.other.example:80", "192.0.2.1"} {
		r.sending("Host", host).sending("Origin", "http://"+host).post(path+"/step", "").refused(403, "Host")
	}
	foreign := r.sending("Sec-Fetch-Site", "cross-site")
	foreign.sending("Sec-Fetch-Dest", "script").get(path).refused(403, "another site")
	foreign.sending("Sec-Fetch-Dest", "document").get("/").ok()
	r.sending("Host", "LocalHost:9").get(path).ok()
	equal(t, "from its own page", r.sending("Origin", r.url).post(path+"/step", "").status().Step, 1)

	_, ada, _ := startShared(t, Options{PublicURL: "https://Sim.example:443/"})
	proxied := ada.sending("Origin", "https://sim.example")
	link := parse[shareLink](proxied.sending("Host", "sim.example").post(proxied.create("")+"/share", ""))
	equal(t, "the link", link.URL, "https://sim.example/share/"+link.Token)
	equal(t, "a secure cookie", strings.Contains(ada.get("/share/"+link.Token).header.Get("Set-Cookie"), "Secure"), true)
	ada.sending("Host", "other.example").get("/healthz").refused(403, "--public-url")
}

func TestWrongOptionsAreRefusedBeforeAnythingListens(t *testing.T) {
	for cause, o := range map[string]Options{
		":0 lets other machines": {Addr: ":0"},
		"0.0.0.0:0 lets other":   {Addr: "0.0.0.0:0"},
		"[::]:0 lets other":      {Addr: "[::]:0"},
		"HOST:PORT":              {Addr: "8080"},
		"so it needs --tokens":   {PublicURL: "https://sim.example"},
		"with no path":           {PublicURL: "http://localhost/sims"},
		"go together":            {TLSCert: "cert.pem"},
		"--tls-cert and --tls-k": {TLSCert: filepath.Join(t.TempDir(), "c"), TLSKey: "k"},
		"--tokens: stat":         {Tokens: filepath.Join(t.TempDir(), "none")},
	} {
		if _, err := New(o); !errors.As(err, new(OptionError)) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// writeCertificate makes a key pair for loopback, and returns a transport that trusts it alone.
func writeCertificate(t *testing.T, o Options, modified time.Time) *http.Transport {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, DNSNames: []string{"lab.example"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	err = errors.Join(err, os.WriteFile(o.TLSCert, text, 0o600), os.Chtimes(o.TLSCert, modified, modified),
		os.WriteFile(o.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true, DisableKeepAlives: true}
}

func TestTLSFollowsARenewedCertificate(t *testing.T) {
	o := Options{TLSCert: filepath.Join(t.TempDir(), "cert"), TLSKey: filepath.Join(t.TempDir(), "key")}
	first := writeCertificate(t, o, time.Now().Add(-time.Hour))
	r := start(t, o)
	r.client.Transport = first
	path := r.create("")
	r.client.Transport = writeCertificate(t, o, time.Now())
	link := parse[shareLink](r.sending("Host", "lab.example").post(path+"/share", ""))
	equal(t, "the link", link.URL, "https://lab.example/share/"+link.Token)
}

func TestPrometheusCountsWhatHappened(t *testing.T) {
	_, ada, bo := startShared(t, Options{})
	path := bo.create("")
	bo.post(path+"/step", `{"steps": 7}`).ok()
	bo.post(path+"/step", `{"expect_step": 0}`).refused(409, "")
	for _, line := range []string{
		`retick_steps_total{tenant="bo"} 7`, `retick_requests_total{code="409",route="step"} 1`,
		`retick_quota_used{quota="simulations",tenant="bo"} 1`, `retick_request_duration_seconds_count{route="step"} 2`,
	} {
		eventually(t, "/metrics had "+line, func() bool { return strings.Contains(ada.get("/metrics").ok(), line+"\n") })
	}
}
