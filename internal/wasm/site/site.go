// Package site writes the viewer, the WebAssembly engine and a recording as plain files, which any
// web server can serve from any path.
package site

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/retick/retick/internal/files/atomicfile"
	"github.com/retick/retick/internal/viewer"
	"github.com/retick/retick/internal/wasm"
	"github.com/retick/retick/timeline"
)

// RecordingFile is the recording that the page opens. page/link/site.js has the same name.
const RecordingFile = "world.retick"

const indexFile = "index.html"

// Write puts a site into dir, over any files of the same names. It opens on the timeline's branch.
func Write(dir string, tl *timeline.Timeline, built wasm.Files) error {
	files := map[string][]byte{}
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
	index, err := relink(files[indexFile], tl.Branch().Name)
	if err != nil {
		return err
	}
	delete(files, indexFile)
	replace := atomicfile.Options{Replace: true}
	// First, since it alone can be refused: a run may be writing a recording of that name.
	err = atomicfile.Write(filepath.Join(dir, RecordingFile), replace, func(w io.Writer) error {
		_, err := tl.WriteTo(w)
		return err
	})
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := atomicfile.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), data, replace); err != nil {
			return err
		}
	}
	// Last, so that a new site that was cut short has no page.
	return atomicfile.WriteFile(filepath.Join(dir, indexFile), index, replace)
}

// relink makes the page ask the engine, and not a server.
func relink(index []byte, branch string) ([]byte, error) {
	before, after, found := bytes.Cut(index, []byte(`name="retick-link" content="http"`))
	if !found {
		return nil, errors.New("the viewer's page names no link")
	}
	return fmt.Appendf(nil, `%sname="retick-link" content="site" data-branch="%s"%s`, before, html.EscapeString(branch), after), nil
}
