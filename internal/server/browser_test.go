package server

import (
	"strings"
	"testing"

	"github.com/retick/retick/internal/viewer/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// Only a real browser sends the Origin, fetch metadata and cookies that a login depends on.
func TestLoggingInWithABrowser(t *testing.T) {
	browsertest.Require(t)
	r, ada, _ := startShared(t, Options{})
	ada.post(ada.createOf("swarm", "")+"/step", `{"steps": 3}`).ok()
	page := browsertest.New(t)
	page.Allow("401")
	page.Go(r.url)
	page.Enter("#token", "wrong")
	page.WaitText("[role=alert]", "That token is wrong, or was revoked.")
	page.Enter("#token", strings.TrimPrefix(ada.header.Get("Authorization"), "Bearer "))
	page.Click("#simulations a")
	page.Wait(`document.body.dataset.step === "3"`)
	equal(t, "cookies that scripts can read", page.Eval("document.cookie"), "")
}
