package server

import (
	"encoding/json"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// one is the path of a single simulation.
const one = " /v1/simulations/{id}"

func (s *Server) routes() {
	s.simulationRoutes()
	s.readingRoutes()
	s.recordingRoutes()
	s.runRoutes()
	s.browserRoutes()
	s.serverRoutes()
}

var columnsParameter = queryParameter("columns", huma.TypeString, "Names, separated by commas. All unless given.")

func location(help string) map[string]string { return map[string]string{"Location": help} }

func (s *Server) simulationRoutes() {
	handle(s, route{pattern: "GET /v1/models", id: "list-models", need: needTenant,
		summary: "List the models, with their keys and inputs"}, s.listModels)
	handle(s, route{pattern: "GET /v1/simulations", id: "list-simulations", need: needTenant,
		summary: "List the tenant's simulations"}, s.listSimulations)
	handle(s, route{pattern: "POST /v1/simulations", id: "create", need: needTenant, status: http.StatusCreated,
		body: filesBody, repeatable: true, headers: location("The new simulation."),
		summary: "Create a simulation"}, s.createSimulation)
	handle(s, route{pattern: "GET" + one, id: "get-status", need: needWatch,
		summary: "Read the status"}, s.getStatus)
	handle(s, route{pattern: "PATCH" + one, id: "rename", need: needOwner,
		summary: "Rename the simulation"}, s.rename)
	handle(s, route{pattern: "DELETE" + one, id: "delete", need: needOwner, status: http.StatusNoContent,
		summary: "Delete the simulation, its recording and its share links"}, s.deleteSimulation)
	handle(s, route{pattern: "POST" + one + "/step", id: "step", need: needSteer, body: inputsBody,
		summary: "Run steps; new inputs in the past start a branch"}, s.step)
	handle(s, route{pattern: "POST" + one + "/inputs", id: "send-inputs", need: needSteer, body: inputsBody,
		summary: "Run one step with these inputs"}, s.sendInputs)
	handle(s, route{pattern: "POST" + one + "/play", id: "play", need: needSteer,
		summary: "Step by the clock, or pause"}, s.play)
	handle(s, route{pattern: "POST" + one + "/seek", id: "seek", need: needSteer, needsField: true,
		summary: "Go to a step of a branch"}, s.seek)
	handle(s, route{pattern: "POST" + one + "/fork", id: "fork", need: needSteer,
		summary: "Start a branch, and move to it"}, s.fork)
	handle(s, route{pattern: "GET" + one + "/branches", id: "list-branches", need: needWatch,
		summary: "List the branches"}, s.listBranches)
	handle(s, route{pattern: "GET" + one + "/diff", id: "diff", need: needWatch,
		summary: "Find where two branches first differ, and why",
		query: []*huma.Param{
			queryParameter("a", huma.TypeString, "One branch. main unless given."),
			{Name: "b", In: "query", Required: true, Description: "The other branch.", Schema: &huma.Schema{Type: huma.TypeString}},
		}}, s.diff)
}

func (s *Server) readingRoutes() {
	handle(s, route{pattern: "GET" + one + "/metrics", id: "get-metrics", need: needWatch,
		summary: "Read the model's metrics"}, s.getMetrics)
	columns, query := map[string]*huma.MediaType{jsonType: {Schema: schemaOf[columnMap](s)}}, []*huma.Param{columnsParameter}
	step := map[string]string{stepHeader: "The step that the rows are of."}
	s.handleRaw(route{pattern: "GET" + one + "/state", id: "get-state", need: needWatch, query: query, gives: columns, headers: step,
		summary: "Read the agents' columns"}, tableRoute("agents"))
	s.handleRaw(route{pattern: "GET" + one + "/peers", id: "get-peers", need: needWatch, query: query, gives: columns, headers: step,
		summary: "Read the peer views, a row for each receiver and sender"}, tableRoute("peers"))
	handle(s, route{pattern: "GET" + one + "/tables", id: "list-tables", need: needWatch,
		summary: "List the world's tables"}, s.listTables)
	s.handleRaw(route{pattern: "GET" + one + "/tables/{table}", id: "get-table", need: needWatch, query: query, gives: columns, headers: step,
		summary: "Read any table's columns"}, tableRoute(""))
}

func (s *Server) recordingRoutes() {
	file, answer := content(binaryType), map[string]*huma.MediaType{jsonType: {Schema: schemaOf[status](s)}}
	s.handleRaw(route{pattern: "POST" + one + "/checkpoint", id: "checkpoint", need: needWatch, gives: file,
		summary: "Save the current state as a .retick checkpoint"}, s.checkpoint)
	s.handleRaw(route{pattern: "POST" + one + "/restore", id: "restore", need: needOwner, body: filesBody, takes: file, gives: answer,
		summary: "Replace the timeline with a checkpoint or a recording of the same model"}, s.restore)
	s.handleRaw(route{pattern: "GET" + one + "/recording", id: "download", need: needWatch, gives: file,
		summary: "Download the recording, with all its branches"}, s.download)
	s.handleRaw(route{pattern: "POST /v1/recordings", id: "upload", need: needTenant, status: http.StatusCreated, takes: file, gives: answer,
		body: filesBody, repeatable: true, headers: location("The new simulation."),
		query:   []*huma.Param{queryParameter("name", huma.TypeString, "For people to know it by.")},
		summary: "Create a simulation from a recording or a checkpoint"}, s.upload)
}

func (s *Server) runRoutes() {
	handle(s, route{pattern: "POST" + one + "/export", id: "export", need: needOwner, status: http.StatusCreated,
		summary: "Write a run: a Parquet part for each step"}, s.export)
	handle(s, route{pattern: "GET /v1/runs", id: "list-runs", need: needTenant,
		summary: "List the tenant's runs"}, s.listRuns)
	handle(s, route{pattern: "DELETE /v1/runs/{name}", id: "delete-run", need: needTenant, status: http.StatusNoContent,
		summary: "Delete a run"}, s.deleteRun)
	rows := content(csvType)
	rows[jsonType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject}}}
	s.handleRaw(route{pattern: "GET /v1/runs/{name}/frames", id: "get-frames", need: needTenant, gives: rows,
		summary: "Stream a run's rows over a range of timestamps, give or take half a step",
		query: []*huma.Param{
			queryParameter("from", huma.TypeNumber, "The first timestamp."),
			queryParameter("to", huma.TypeNumber, "The last timestamp."),
			columnsParameter,
			queryParameter("format", huma.TypeString, "json or csv. Unless given, csv if the Accept header names text/csv."),
		}}, s.getFrames)
}

func (s *Server) browserRoutes() {
	handle(s, route{pattern: "POST" + one + "/share", id: "share", need: needOwner, status: http.StatusCreated,
		summary: "Make a link to this one simulation"}, s.createShare)
	handle(s, route{pattern: "GET" + one + "/share", id: "list-shares", need: needOwner,
		summary: "List the share links"}, s.listShares)
	handle(s, route{pattern: "DELETE" + one + "/share/{share}", id: "revoke-share", need: needOwner, status: http.StatusNoContent,
		summary: "Revoke a share link"}, s.revokeShare)
	s.handleRaw(route{pattern: "GET /share/{token}", id: "open-share", status: http.StatusSeeOther, headers: location("The viewer."),
		summary: "Trade a share link for a cookie, and go to the viewer"}, s.openShare)
	handle(s, route{pattern: "POST /v1/login", id: "make-login-link", need: needTenant, status: http.StatusCreated,
		summary: "Make a link that logs a browser in as this tenant"}, s.createLoginLink)
	handle(s, route{pattern: "GET /v1/login", id: "get-identity", need: needTenant,
		summary: "Tell which tenant the caller is"}, s.getIdentity)
	formAgain := &huma.Response{Description: "The form, with what was wrong", Content: content(htmlType)}
	s.handleRaw(route{pattern: "GET /login", id: "open-login", gives: content(htmlType),
		also: map[int]*huma.Response{
			http.StatusSeeOther:     {Description: "The browser is logged in", Headers: map[string]*huma.Header{"Location": header("Location", "The viewer.")}},
			http.StatusUnauthorized: formAgain,
		},
		summary: "Trade a login link for a cookie, or ask for a token"}, s.openLogin)
	s.handleRaw(route{pattern: "POST /login", id: "log-in", status: http.StatusSeeOther, takes: content("application/x-www-form-urlencoded"),
		headers: location("The viewer."), also: map[int]*huma.Response{http.StatusUnauthorized: formAgain},
		summary: "Trade the form field token for a cookie"}, s.submitLogin)
	s.handleRaw(route{pattern: "POST /logout", id: "log-out", status: http.StatusSeeOther, headers: location("The form to log in."),
		summary: "End the login, for every copy of its cookie"}, s.logout)
	s.handleRaw(route{pattern: "POST" + one + "/view/{op}", id: "view", need: needWatch, takes: content(jsonType), gives: content(jsonType, binaryType),
		summary: "Answer the viewer's page; this is its own protocol, which may change"}, s.view)
	s.liveRoutes()
	s.mux.Handle("/", s.guard(route{id: "page"}, s.pageOrProblem()))
}

type health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *Server) serverRoutes() {
	handle(s, route{pattern: "GET /healthz", id: "health",
		summary: "Tell that the server is up"}, func(*call, *none) (*health, error) { return &health{"ok"}, nil })
	s.handleRaw(route{pattern: "GET /metrics", id: "prometheus", need: needAdmin, gives: content("text/plain"),
		summary: "Read the server's own metrics, for Prometheus"}, func(c *call) error {
		s.telemetry.handler.ServeHTTP(c.w, c.r)
		return nil
	})
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(s.api) })
	s.handleRaw(route{pattern: "GET /openapi.json", id: "openapi", gives: content(jsonType),
		summary: "Read this document"}, func(c *call) error {
		body, err := document()
		if err != nil {
			return err
		}
		return c.w.send(http.StatusOK, jsonType, body)
	})
}
