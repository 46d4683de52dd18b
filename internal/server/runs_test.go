package server

import (
	"encoding/csv"
	"fmt"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/files/table"
)

func TestExportAndFrames(t *testing.T) {
	r := start(t, Options{})
	path := r.create(`"agents": 2`)
	r.post(path+"/step", `{"steps": 300, "actions": {"1": [1]}}`).ok()
	before := r.post(path+"/seek", `{"step": 7}`).ok()
	run := parse[runInfo](r.post(path+"/export", `{"name": "run1", "from": 3, "to": 290, "every": 2}`))
	equal(t, "the run", fmt.Sprint(run.Parts, run.FirstStep, run.LastStep), "144 3 289")
	equal(t, "the simulation", r.get(path).ok(), before)
	equal(t, "the list", parse[runList](r.get("/v1/runs")).Runs[0], run)

	const frames = "/v1/runs/run1/frames?"
	equal(t, "JSON", r.get(frames+"from=0.5&to=0.7&columns=position_x,agent_id").ok(), `[
{"position_x":2.5,"agent_id":0},
{"position_x":7.5,"agent_id":1},
{"position_x":3.5,"agent_id":0},
{"position_x":10.5,"agent_id":1}
]
`)
	equal(t, "CSV", r.sending("Accept", "text/csv").get(frames+"from=0.46&to=0.54").ok(), "timestamp,agent_id,position_x\n0.5,0,2.5\n0.5,1,7.5\n")
	equal(t, "no rows as JSON", r.get(frames+"from=99").ok(), "[]\n")
	equal(t, "no rows as CSV", r.get(frames+"from=99&format=csv").ok(), "timestamp,agent_id,position_x\n")
	equal(t, "all rows", len(parse[[]map[string]float64](r.get(frames+"from=&to=&columns="))), 288)

	equal(t, "a forced export", parse[runInfo](r.post(path+"/export", `{"name": "run1", "to": 1, "force": true}`)).Parts, 2)
	r.do("DELETE /v1/runs/run1", "").ok()
	r.get(frames).refused(404, "no run")
}

func TestADamagedRunCannotPassForAWholeOne(t *testing.T) {
	data := t.TempDir()
	r := start(t, Options{Data: data})
	path := r.create(`"agents": 15000`)
	r.post(path+"/step", `{"steps": 6}`).ok()
	r.post(path+"/export", `{"name": "run"}`).ok()
	parts, _ := table.ListParts(filepath.Join(data, "run.parts"))
	if err := os.Truncate(parts[3].Path, 100); err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"json", "csv"} {
		r.get("/v1/runs/run/frames?from=0.3&format="+format).refused(422, filepath.Base(parts[3].Path))
		if got, err := r.try(t.Context(), "GET /v1/runs/run/frames?format="+format, nil); err == nil {
			t.Errorf("half an answer ended well, with %d", got.code)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const label, name = `=SUM(1,2)<b>"x"`, "Läufe 2, (final)=ok"
	r := start(t, Options{})
	path := r.create(fmt.Sprintf(`"agents": 1, "label": %q`, label))
	r.post(path+"/export", `{"name": "`+name+`", "columns": ["label"]}`).ok()
	frames := "/v1/runs/" + url.PathEscape(name) + "/frames?columns=label"

	sheet := r.get(frames + "&format=csv")
	rows, err := csv.NewReader(strings.NewReader(sheet.ok())).ReadAll()
	equal(t, "the cell", fmt.Sprint(rows, err), "[[label] ['"+label+"]] <nil>")
	_, offered, _ := mime.ParseMediaType(sheet.header.Get("Content-Disposition"))
	equal(t, "the file's name", offered["filename"], name+".csv")
	equal(t, "the JSON", parse[[]map[string]string](r.get(frames))[0]["label"], label)
	for _, got := range []reply{r.get(frames), r.get(path + "/state"), r.get("/" + url.PathEscape("<b>")), r.get("/login?code=%3Cb%3E")} {
		if strings.Contains(string(got.body), "<b>") || got.header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s could pass for a page: %s", got.asked, got.body)
		}
	}
}
