//go:build !js

package viewer_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/internal/viewer/browsertest"
	"github.com/retick/retick/internal/viewer/testdata/walkers"
)

func TestAWatcherFollowsButCannotSteer(t *testing.T) {
	owner := browsertest.Open(t, serve(t, run(t, walkers.Model, nil, 5, nil)))
	owner.Click("#share")
	owner.Click("#share-watch")
	owner.Wait(`document.querySelector("#share-url").value`)
	watcher := browsertest.Open(t, owner.Eval(`document.querySelector("#share-url").value`))
	watcher.WaitText("#badge", "watching")
	want(t, "what steers", watcher.Eval(`document.querySelectorAll("#palette [name], .key :enabled, #share:not([hidden])").length`), "0")

	owner.Press(kb.Escape)
	owner.Enter("#step", "40")
	settle(watcher, "main", 40)
	watcher.Enter("#step", "7")
	settle(watcher, "main", 7)
	watcher.Enter("#step", "99")
	settle(watcher, "main", 40)

	watcher.Allow("status of 4")
	owner.Click("#share")
	owner.Click("#revoke")
	owner.Click("#confirm")
	owner.WaitText("#share-outcome", "Revoked 1 link")
	watcher.WaitText("#dead-end", "This link no longer works")
}
