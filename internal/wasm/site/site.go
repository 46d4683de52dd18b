// Package site writes the viewer, the WebAssembly engine and a recording as plain files, which any
// web server can serve from any path.
package site

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/viewer"
	"github.com/retick/retick/internal/wasm"
	"github.com/retick/retick/timeline"
)

// RecordingFile is the recording that the page opens. page/link/site.js has the same name.
const RecordingFile = "world.retick"

// Write puts a site into dir, over any files of the same names. It opens on the timeline's branch.
func Write(dir string, tl *timeline.Timeline, built wasm.Files) error {
	var recording bytes.Buffer
	if _, err := tl.WriteTo(&recording); err != nil {
		return err
	}
	files := map[string][]byte{RecordingFile: recording.Bytes()}
	for name, data := range built {
		files["engine/"+name] = data
	}
	page := viewer.Files()
	err := fs.WalkDir(page, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(page, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	if files["index.html"], err = relink(files["index.html"], tl.Branch().Name); err != nil {
		return err
	}
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// relink makes the page ask the engine, and not a server.
func relink(index []byte, branch string) ([]byte, error) {
	before, after, found := bytes.Cut(index, []byte(`name="retick-link" content="http"`))
	if !found {
		return nil, errors.New("the viewer's page names no link")
	}
	return fmt.Appendf(nil, `%sname="retick-link" content="site" data-branch="%s"%s`, before, html.EscapeString(branch), after), nil
}
