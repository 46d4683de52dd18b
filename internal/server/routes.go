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
	s.recordingRoutes()
	s.runRoutes()
	s.browserRoutes()
	s.serverRoutes()
}

var columnsParameter = queryParameter("columns", huma.TypeString, "Names, separated by commas. All unless given.")

func (s *Server) simulationRoutes() {
	handle(s, route{pattern: "GET /v1/models", id: "list-models", need: needTenant,
		summary: "List the models, with their keys and inputs"}, s.listModels)
	handle(s, route{pattern: "GET /v1/simulations", id: "list-simulations", need: needTenant,
		summary: "List the tenant's simulations"}, s.listSimulations)
	handle(s, route{pattern: "POST /v1/simulations", id: "create", need: needTenant, status: http.StatusCreated, large: true,
		summary: "Create a simulation"}, s.createSimulation)
	handle(s, route{pattern: "GET" + one, id: "get-status", need: needWatch,
		summary: "Read the status"}, s.getStatus)
	handle(s, route{pattern: "DELETE" + one, id: "delete", need: needOwner, status: http.StatusNoContent,
		summary: "Delete the simulation, its recording and its share links"}, s.deleteSimulation)
	handle(s, route{pattern: "POST" + one + "/step", id: "step", need: needSteer, large: true,
		summary: "Run steps; new inputs in the past start a branch"}, s.step)
	handle(s, route{pattern: "POST" + one + "/inputs", id: "send-inputs", need: needSteer, large: true,
		summary: "Run one step with these inputs"}, s.sendInputs)
	handle(s, route{pattern: "POST" + one + "/play", id: "play", need: needSteer,
		summary: "Step by the clock, or pause"}, s.setPace)
	handle(s, route{pattern: "POST" + one + "/seek", id: "seek", need: needSteer,
		summary: "Go to a step of a branch"}, s.seek)
	handle(s, route{pattern: "POST" + one + "/fork", id: "fork", need: needSteer,
		summary: "Start a branch, and move to it"}, s.fork)
	handle(s, route{pattern: "GET" + one + "/branches", id: "list-branches", need: needWatch,
		summary: "List the branches"}, s.listBranches)
	handle(s, route{pattern: "GET" + one + "/metrics", id: "get-metrics", need: needWatch,
		summary: "Read the model's metrics"}, s.getMetrics)
	columns, query := map[string]*huma.MediaType{jsonType: {Schema: schemaOf[columnMap](s)}}, []*huma.Param{columnsParameter}
	s.handleRaw(route{pattern: "GET" + one + "/state", id: "get-state", need: needWatch, query: query, gives: columns,
		summary: "Read the agents' columns; the header Retick-Step has their step"}, tableRoute("agents"))
	s.handleRaw(route{pattern: "GET" + one + "/peers", id: "get-peers", need: needWatch, query: query, gives: columns,
		summary: "Read the peer views, a row for each receiver and sender"}, tableRoute("peers"))
}

func (s *Server) recordingRoutes() {
	file, answer := content(binaryType), map[string]*huma.MediaType{jsonType: {Schema: schemaOf[status](s)}}
	s.handleRaw(route{pattern: "POST" + one + "/checkpoint", id: "checkpoint", need: needWatch, gives: file,
		summary: "Save the current state as a .retick checkpoint"}, s.checkpoint)
	s.handleRaw(route{pattern: "POST" + one + "/restore", id: "restore", need: needOwner, large: true, takes: file, gives: answer,
		summary: "Replace the timeline with a checkpoint or a recording of the same model"}, s.restore)
	s.handleRaw(route{pattern: "GET" + one + "/recording", id: "download", need: needWatch, gives: file,
		summary: "Download the recording, with all its branches"}, s.download)
	s.handleRaw(route{pattern: "POST /v1/recordings", id: "upload", need: needTenant, status: http.StatusCreated, large: true, takes: file, gives: answer,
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
	s.handleRaw(route{pattern: "GET /share/{token}", id: "open-share", status: http.StatusSeeOther,
		summary: "Trade a share link for a cookie, and go to the viewer"}, s.openShare)
	handle(s, route{pattern: "POST /v1/login", id: "make-login-link", need: needTenant, status: http.StatusCreated,
		summary: "Make a link that logs a browser in as this tenant"}, s.createLoginLink)
	s.handleRaw(route{pattern: "GET /login", id: "open-login", gives: content("text/html"),
		summary: "Trade a login link for a cookie, or ask for a token"}, s.openLogin)
	s.handleRaw(route{pattern: "POST /login", id: "log-in", status: http.StatusSeeOther, takes: content("application/x-www-form-urlencoded"),
		summary: "Trade the form field token for a cookie"}, s.submitLogin)
	s.handleRaw(route{pattern: "POST /logout", id: "log-out", status: http.StatusSeeOther,
		summary: "Remove the login cookie"}, s.logout)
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
