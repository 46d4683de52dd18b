package server

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"github.com/retick/retick/internal/viewer/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A school is a server with tokens, behind a proxy that adds TLS. Only a real browser sends the
// Origin, fetch metadata and cookies that logins and links depend on.
type school struct {
	teacher caller
	proxy   *httptest.Server
	down    atomic.Bool
	conns   sync.Map // of net.Conn, WebSockets included
}

func newSchool(t *testing.T) *school {
	browsertest.Require(t)
	s := &school{proxy: httptest.NewUnstartedServer(nil)}
	_, s.teacher, _ = startShared(t, Options{PublicURL: "https://" + s.proxy.Listener.Addr().String()})
	target, _ := url.Parse(s.teacher.url)
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, ErrorLog: quiet}
	s.proxy.Config.ErrorLog = quiet
	s.proxy.Config.ConnState = func(c net.Conn, _ http.ConnState) { s.conns.Store(c, nil) }
	s.proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	})
	s.proxy.StartTLS()
	t.Cleanup(s.proxy.Close)
	return s
}

// unplug breaks every connection, and refuses new ones until down is cleared.
func (s *school) unplug() {
	s.down.Store(true)
	for c := range s.conns.Range {
		_ = c.(net.Conn).Close()
	}
}

// window opens an address in a browser of its own, which trusts the proxy's certificate.
func (s *school) window(t *testing.T, address string) *browsertest.Page {
	p := browsertest.New(t)
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
		return err
	}))
	p.Prepare(browsertest.WithoutWebGL)
	p.Allow("status of 4")
	p.Go(address)
	return p
}

func (s *school) simulations() []summary {
	return parse[simulationList](s.teacher.get("/v1/simulations")).Simulations
}

func TestATeacherRunsAClassInABrowser(t *testing.T) {
	s := newSchool(t)
	first := s.teacher.create("")
	teacher := s.window(t, s.proxy.URL+"/?sim="+filepath.Base(first))
	teacher.WaitText("#dead-end", "open that link again")
	teacher.Click("#dead-end a")
	teacher.Enter("#token", "wrong")
	teacher.WaitText("[role=alert]", "That token is wrong, or was revoked.")
	teacher.Enter("#token", strings.TrimPrefix(s.teacher.header.Get("Authorization"), "Bearer "))
	teacher.WaitText("#model", "walk")
	equal(t, "cookies that scripts can read", teacher.Eval("document.cookie"), "")

	teacher.Click("#home")
	x, y := teacher.Spot("#models [name=fish]", 0.5, 0.5)
	teacher.ClickAt(x, y)
	teacher.ClickAt(x, y)
	teacher.WaitText("#model", "fish")
	equal(t, "simulations after a double click", len(s.simulations()), 2)

	const name = "<b>Year 9</b>"
	teacher.Click("#home")
	teacher.Click("#simulations [name=rename]")
	teacher.Enter("#new-name", name)
	teacher.WaitText("#simulations strong", name)
	teacher.WaitText("#simulations time", s.simulations()[1].Created.Local().Format("2006"))
	for _, answer := range []string{"#cancel", "#confirm"} {
		equal(t, "simulations before the answer", len(s.simulations()), 2)
		teacher.Wait(`!document.querySelector("#question")`)
		teacher.Click("#simulations li:last-child [name=delete]")
		teacher.Click(answer)
	}
	teacher.Wait(`document.querySelectorAll("#simulations li").length === 1`)
	teacher.Go(s.proxy.URL + "/?sim=" + filepath.Base(first))
	teacher.WaitText("#dead-end", "This simulation is not here")
	teacher.Click("#dead-end a")
	teacher.Click("#simulations a")
	teacher.WaitText("#summary", name)

	teacher.Click("#share")
	links := map[string]string{}
	for _, role := range []string{"watch", "steer"} {
		teacher.Enter("#share-name", "group "+role)
		teacher.Click("#share-" + role)
		teacher.WaitText("#shares li:last-child", role+"group "+role)
		links[role] = teacher.Eval(`document.querySelector("#share-url").value`)
	}
	teacher.Go(links["watch"])
	teacher.WaitText("#notice", "you own this simulation")

	pupil := s.window(t, links["steer"])
	pupil.WaitText("#model", "fish")
	pupil.Go(links["watch"])
	pupil.WaitText("#notice", "also opened a link to steer")
	equal(t, "the pupil's badge", pupil.Text("#badge"), "")

	teacher.Click("#share")
	teacher.Click("#shares li:last-child button")
	teacher.WaitText("#share-outcome", "Revoked 1 link.")
	pupil.Reload()
	pupil.WaitText("#badge", "watching")
	teacher.Click("#revoke")
	teacher.Click("#cancel")
	teacher.WaitText("#shares", "group watch")
	teacher.Wait(`document.querySelector("#share-outcome").textContent === ""`)
	teacher.Click("#revoke")
	teacher.Click("#confirm")
	teacher.WaitText("#shares", "There are no links")
	const revoked = "This link no longer works"
	for range 3 { // in the open tab, and after each of two reloads
		pupil.WaitText("#dead-end", revoked)
		pupil.Do(chromedp.Reload())
	}
	pupil.Go(links["watch"])
	pupil.WaitText("h1", revoked)

	teacher.Click("#share-dialog menu button:last-child")
	teacher.Click("#logout")
	teacher.WaitText("h1", "Log in")
	teacher.Go(s.proxy.URL)
	teacher.WaitText("h1", "Log in")
}

func TestALiveTabInABrowserLearnsThatItsLinkWasRevoked(t *testing.T) {
	s := newSchool(t)
	path := s.teacher.createOf("fish", pond)
	pupil := s.window(t, "about:blank")
	pupil.Allow("WebSocket")
	pupil.Allow("net::ERR")
	for _, unplugged := range []bool{false, true} {
		link := parse[shareLink](s.teacher.post(path+"/share", ""))
		pupil.Go(link.URL + "?mode=thin")
		pupil.Wait("document.body.dataset.step")
		if unplugged {
			s.unplug()
			pupil.WaitText("#badge", "reconnecting")
		}
		s.teacher.do("DELETE "+path+"/share/"+link.ID, "").ok()
		s.down.Store(false)
		pupil.WaitText("#dead-end", "This link no longer works")
	}
}
