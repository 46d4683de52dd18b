package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/retick/retick/internal/shared/remote"
	"github.com/retick/retick/internal/shared/wire"
)

func dialer(ctx context.Context, address string, options Options) (remote.Dialer, error) {
	httpClient := cmp.Or(options.HTTPClient, http.DefaultClient)
	live, token, err := locate(ctx, httpClient, address)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	if token = cmp.Or(token, options.Token); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return func(ctx context.Context) (remote.Conn, error) {
		//nolint:bodyclose // The library closes it.
		ws, response, err := websocket.Dial(ctx, live, &websocket.DialOptions{HTTPClient: httpClient, HTTPHeader: header})
		if err != nil && response != nil {
			return nil, refusal(response)
		} else if err != nil {
			return nil, err
		}
		ws.SetReadLimit(wire.MaxServerPacket)
		return socket{ws}, nil
	}, nil
}

// locate returns a simulation's WebSocket, and the token that a share link holds.
func locate(ctx context.Context, httpClient *http.Client, address string) (live, token string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", "", errors.New("a simulation's URL starts with http:// or https://")
	}
	root, id, _ := strings.Cut(strings.TrimSuffix(u.Path, "/"), "/v1/simulations/")
	if before, secret, shared := strings.Cut(root, "/share/"); shared {
		root, token = before, secret
		if id, err = followShare(ctx, httpClient, address); err != nil {
			return "", "", err
		}
	}
	if id = cmp.Or(strings.TrimSuffix(id, "/live"), u.Query().Get("sim")); id == "" {
		return "", "", fmt.Errorf("the URL names no simulation; give one like %s://%s/v1/simulations/ID, or a share link", u.Scheme, u.Host)
	}
	u.Path, u.RawPath, u.RawQuery, u.Fragment = root+"/v1/simulations/"+id+"/live", "", "", ""
	return u.String(), token, nil
}

// followShare returns the ID of the simulation to whose page a share link leads.
func followShare(ctx context.Context, httpClient *http.Client, link string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return "", err
	}
	once := *httpClient
	once.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := once.Do(request)
	if withLink, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("following the share link: %w", withLink.Err) // The link is a secret.
	} else if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := response.Location()
	if err != nil {
		return "", refusal(response)
	}
	return page.Query().Get("sim"), nil
}

// refusal words a problem document. It is final unless the server may recover.
func refusal(response *http.Response) error {
	var problem struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&problem) // A proxy's answer has no detail.
	text := "the server answered " + response.Status
	if problem.Detail != "" {
		text += ": " + problem.Detail
	}
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return errors.New(text)
	}
	return wire.Close(wire.CodeGone, "%s", text)
}

type socket struct{ ws *websocket.Conn }

func (s socket) Read(ctx context.Context) ([]byte, error) {
	_, packet, err := s.ws.Read(ctx)
	if closed, ok := errors.AsType[websocket.CloseError](err); ok {
		err = wire.Closed(int(closed.Code), closed.Reason)
	}
	return packet, err
}

func (s socket) Write(ctx context.Context, packet []byte) error {
	return s.ws.Write(ctx, websocket.MessageBinary, packet)
}

func (s socket) Close() { _ = s.ws.CloseNow() }
