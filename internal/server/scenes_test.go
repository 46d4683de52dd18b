package server

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"slices"
	"testing"
)

func TestAgentsChooseWhetherToTransmit(t *testing.T) {
	r := start(t, Options{})
	for _, channel := range []string{"links", "shared"} {
		path := simulationPath(r.post("/v1/simulations", `{"files": {"a": "x,y\n0,0\n3,0\n0,4\n"}, "config": {"init_file": "a",
			"comm_range": 20, "fault_prob": 0, "comm_bundle_kb": 0.03, "comm_channel": "`+channel+`"}}`).status().ID)
		for transmit, want := range map[string][]float64{`[1, 0, 0]`: {0, 0}, `[false, true, false]`: {1, 1}, `{"0": 0, "1": 0, "2": 1}`: {2, 2}} {
			r.post(path+"/step", `{"steps": 3, "transmit": `+transmit+`}`).ok()
			senders := parse[map[string][]float64](r.get(path + "/tables/links?columns=sender"))["sender"]
			equal(t, channel+" senders with "+transmit, fmt.Sprint(senders), fmt.Sprint(want))
		}
		r.post(path+"/step", `{"transmit": [1, 2, 0]}`).refused(422, "transmit")
		r.post(path+"/export", `{"name": "`+channel+`", "table": "links", "from": 1}`).ok()
		rows := parse[[]struct{ Fate string }](r.get("/v1/runs/" + channel + "/frames"))
		equal(t, "links in nine steps, with a fate by name", fmt.Sprint(len(rows), rows[0].Fate != ""), "18 true")
	}
}

func TestASceneComesAsUploadedFiles(t *testing.T) {
	r := start(t, Options{})
	// A wall of 2 m stands across a map of 20 m by 20 m.
	plan := image.NewGray(image.Rect(0, 0, 10, 10))
	for i := range plan.Pix {
		if i%10 != 7 {
			plan.Pix[i] = 255
		}
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, plan); err != nil {
		t.Fatal(err)
	}
	const config = `"kinds": "k.csv", "init_file": "i.csv", "dims": 2, "bound": 10, "fault_prob": 0, "controller": "none", "sensor_range": 9, "sensor_rays": 4`
	const files = `"k.csv": "kind,count,fixed\nscout,1,0\nbase,1,1\n", "i.csv": "kind,x,y\nscout,0,0\nbase,0,3\n"`
	for _, body := range []string{
		`{"config": {` + config + `, "obstacles": "o.csv"}, "files": {` + files + `, "o.csv": "shape,x,y,size_x,size_y\nbox,5,0,2,20\n"}}`,
		`{"config": {` + config + `, "obstacles": "o.png", "obstacle_scale": 2}, "files": {` + files + `},
			"files_base64": {"o.png": "` + base64.StdEncoding.EncodeToString(picture.Bytes()) + `"}}`,
	} {
		path := simulationPath(r.post("/v1/simulations", body).status().ID)
		tables := parse[tableList](r.get(path + "/tables")).Tables
		equal(t, "the sensors' tables", slices.Contains(tables, "rays") && slices.Contains(tables, "sensed"), true)
		equal(t, "the scout's ray to the wall", parse[map[string][]float64](r.get(path + "/tables/rays?columns=distance"))["distance"][0], 4)
		r.post(path+"/inputs", `{"inputs": [{"kind": "place", "args": [0, -5, 1, 0]}, {"kind": "fail", "args": [1]}]}`).ok()
		equal(t, "the agents", r.get(path+"/state?columns=kind,position_x").ok(), `{"kind":["scout","base"],"position_x":[-5,0]}`+"\n")
		equal(t, "faulty agents", r.get(path).status().Metrics["num_faulty"], 1)
	}
}
