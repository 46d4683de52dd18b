package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = 5 * time.Minute
	idleTimeout   = 2 * time.Minute
	// At shutdown, requests get this long to finish, and as long again once told to stop.
	shutdownGrace = 2 * time.Second
)

// DefaultAddr is where a server listens unless told otherwise.
const DefaultAddr = "127.0.0.1:8080"

// checkAddr refuses to open a server without tokens to other machines.
func checkAddr(o Options) error {
	host, _, err := net.SplitHostPort(o.Addr)
	switch {
	case err != nil:
		return fmt.Errorf("--addr %q must be HOST:PORT, like %s", o.Addr, DefaultAddr)
	case o.Tokens == "" && !isLoopback(hostName(host)):
		return fmt.Errorf("--addr %s lets other machines connect, so it needs --tokens; make the file with \"retick token add\"", o.Addr)
	}
	return nil
}

// Listen opens the address of the options, and returns the URL to reach it by.
func (s *Server) Listen() (listener net.Listener, url string, err error) {
	listener, err = net.Listen("tcp", s.options.Addr)
	if err != nil {
		return nil, "", err
	}
	address := *listener.Addr().(*net.TCPAddr)
	if s.tokens == nil && !address.IP.IsLoopback() {
		return nil, "", errors.Join(fmt.Errorf("%s is not a loopback address here", s.options.Addr), listener.Close())
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if s.certificate != nil {
		return listener, "https://" + address.String(), nil
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.log.Warn("tokens will cross the network in the clear, unless a proxy adds TLS; see --tls-cert")
	}
	return listener, "http://" + address.String(), nil
}

// Serve answers requests until ctx ends. It then lets those in progress finish, stops the long ones
// between two steps, and closes the server.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() {
		if s.certificate == nil {
			failed <- web.Serve(listener)
			return
		}
		web.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.certificate.get}
		failed <- web.ServeTLS(listener, "", "")
	}()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	interrupt := time.AfterFunc(shutdownGrace, s.host.Stop)
	defer interrupt.Stop()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*shutdownGrace)
	defer cancel()
	if web.Shutdown(deadline) != nil {
		err = errors.Join(err, web.Close())
	}
	return errors.Join(err, s.Close())
}

// certificate follows a key pair on disk, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string

	mu       sync.Mutex
	pair     *tls.Certificate
	modified time.Time
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(c.certFile)
	if err == nil && !info.ModTime().Equal(c.modified) {
		var pair tls.Certificate
		if pair, err = tls.LoadX509KeyPair(c.certFile, c.keyFile); err == nil {
			c.pair, c.modified = &pair, info.ModTime()
		}
	}
	if c.pair == nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return c.pair, nil // Half way through a renewal, the old pair still serves.
}
