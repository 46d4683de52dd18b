package server

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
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
