package server

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/retick/retick/models/life"
	"github.com/retick/retick/sim"
)

// The first release left this folder as a kill would, and then gave these answers. Its tokens open nothing else.
func TestTheFirstReleasesDataFolderGivesItsAnswers(t *testing.T) {
	dir := crashImage(t, "testdata/a87e8ca")
	var script []struct {
		Token, Request, Body string
		Answer               any
	}
	text, err := os.ReadFile(filepath.Join(dir, "answers.json"))
	if err != nil || json.Unmarshal(text, &script) != nil || len(script) == 0 {
		t.Fatalf("the answers cannot be read: %v", err)
	}
	r := start(t, Options{Data: filepath.Join(dir, "data"), Tokens: filepath.Join(dir, "tokens.txt")})
	for _, line := range script {
		if got := parse[any](r.as(line.Token).do(line.Request, line.Body)); !reflect.DeepEqual(got, line.Answer) {
			t.Errorf("%s:\n got %v\nwant %v", line.Request, got, line.Answer)
		}
	}
}

// hasty is a model after an edit that left its revision alone: each of its steps is two.
type hasty struct{ sim.Model }

func (m hasty) New(c sim.Config) (sim.World, error) {
	w, err := m.Model.New(c)
	return hastyWorld{w}, err
}

type hastyWorld struct{ sim.World }

func (w hastyWorld) Step(inputs []sim.Input) error {
	return errors.Join(w.World.Step(inputs), w.World.Step(nil))
}

func TestAnEditedModelAddsNothingToAStoredSimulation(t *testing.T) {
	data := crashImage(t, "testdata/a87e8ca/data/tenants/ada")
	r := start(t, Options{Data: data, Models: []sim.Model{hasty{life.Model}}})
	path := simulationPath(parse[simulationList](r.get("/v1/simulations")).Simulations[1].ID)
	before := r.get(path + "/recording").ok()
	r.post(path+"/step", "").refused(409, "has changed")
	r.post(path+"/fork", "").refused(409, "has changed")
	r.post(r.createOf("life", "")+"/restore", before).refused(409, "has changed")
	equal(t, "the recording", r.get(path+"/recording").ok(), before)
}
