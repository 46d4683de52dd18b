package server

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// site knows the names that the server goes by, so that no other web page can drive it.
type site struct {
	public *url.URL // nil unless it was given
	remote bool     // other machines may call, since there are tokens
	names  []string
	cert   *x509.Certificate
}

func newSite(o Options) (site, error) {
	s := site{remote: o.Tokens != "", names: []string{"localhost"}}
	if s.remote {
		machine, _ := os.Hostname()
		s.names = append(s.names, strings.ToLower(machine), hostName(o.Addr))
	}
	if o.PublicURL == "" {
		return s, nil
	}
	u, err := url.Parse(strings.TrimRight(o.PublicURL, "/"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" ||
		!strings.EqualFold(u.Scheme+"://"+u.Host, u.String()) {
		return s, fmt.Errorf("--public-url %q must be a scheme and a host with no path, like https://sim.example.org", o.PublicURL)
	}
	if !s.remote && !isLoopback(hostName(u.Host)) {
		return s, fmt.Errorf("--public-url %s would open the server to others, so it needs --tokens", u)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPort) // As browsers write an Origin.
	s.public, s.names = u, append(s.names, hostName(u.Host))
	return s, nil
}

func hostName(hostPort string) string {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func isLoopback(host string) bool {
	if host == "localhost" {
		return true
	}
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback()
}

// check refuses a request that another site's page made, or that came by a name that a stranger may control.
func (s *site) check(r *http.Request) *problem {
	if !s.knows(hostName(r.Host)) {
		return problemf(http.StatusForbidden, "this server does not answer to the Host %.100q; if that is its name, start it with --public-url", r.Host)
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if strings.EqualFold(origin, scheme(r)+r.Host) || s.public != nil && origin == s.public.String() {
			return nil
		}
		return problemf(http.StatusForbidden, "a page from the Origin %.100q may not call this server; behind a proxy, start it with --public-url", origin)
	}
	// Images and scripts are fetched with no Origin. Following a link is harmless.
	from := r.Header.Get("Sec-Fetch-Site")
	if (from == "cross-site" || from == "same-site") && (r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document") {
		return problemf(http.StatusForbidden, "a page from another site may not call this server")
	}
	return nil
}

func (s *site) knows(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return s.remote || ip.IsLoopback() // Only a name can be rebound.
	}
	return host != "" && slices.Contains(s.names, host) || s.cert != nil && s.cert.VerifyHostname(host) == nil
}

func scheme(r *http.Request) string {
	if r.TLS != nil {
		return "https://"
	}
	return "http://"
}

// link returns the address at which the caller's friends reach a path.
func (s *site) link(r *http.Request, path string) string {
	if s.public != nil {
		return s.public.String() + path
	}
	return scheme(r) + r.Host + path
}
