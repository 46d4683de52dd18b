// Package worker is the engine's side of a web worker: it answers the viewer's page, for a static
// site or as a client of a shared world. It builds only for GOOS=js.
//
// The page posts {id, op, body} and gets {id, body} or {id, error}; page/shared/engine.js is the other side.
package worker
