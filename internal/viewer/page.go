// Package viewer is the page that shows any model in a browser, and its link over HTTP.
//
// The page is plain ES modules under page/, with nothing to build and only relative URLs.
// Package link answers its questions.
package viewer

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed page
var embedded embed.FS

// Files returns the page: index.html and all that it loads.
func Files() fs.FS {
	files, err := fs.Sub(embedded, "page")
	if err != nil {
		panic(err) // The name is a constant.
	}
	return files
}

// policy lets the page load nothing from elsewhere, and run no script that is not one of its files.
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; " +
	"object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Page serves the page's files. Mount it, with its prefix stripped, at a path that ends in a slash.
// The page at ?sim=ID sends its questions as POST v1/simulations/ID/view/OP, relative to that path.
func Page() http.Handler {
	files := http.FileServerFS(Files())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		files.ServeHTTP(w, r)
	})
}
