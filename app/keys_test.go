//go:build !js

package app

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/retick/retick/internal/builtin"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

var writeKeys = flag.Bool("write-keys", false, "rewrite docs/keys.md")

const keysIntro = `# Key reference

Every key is optional. Those marked live may change during a run. ` + "`retick models MODEL`" + ` prints the same, and
` + "`go test ./app -run KeyReference -write-keys`" + ` makes this page from the models' own descriptions.
`

func keyTable(page *strings.Builder, heading, text string, params []sim.Param) {
	fmt.Fprintf(page, "\n## %s\n\n%s.\n", heading, strings.TrimSuffix(text, "."))
	groups := byGroup(params)
	for _, group := range groups {
		if len(groups) > 1 {
			fmt.Fprintf(page, "\n### %s: %s\n", heading, cmp.Or(group[0].Group, "general"))
		}
		page.WriteString("\n| Key | Default | Unit | Takes | Live | Meaning |\n|---|---|---|---|---|---|\n")
		for _, p := range group {
			cells := []string{"`" + p.Key + "`", cmp.Or(p.Default, p.Unset), p.Unit, accepted(p), map[bool]string{true: "yes"}[p.Live], meaning(p)}
			for _, cell := range cells {
				page.WriteString("| " + strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;").Replace(cell) + " ")
			}
			page.WriteString("|\n")
		}
	}
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(keysIntro)
	keyTable(&page, "Any model", "These belong to the runner, and are no part of the state", config.RunnerParams())
	for _, model := range builtin.Models() {
		d := model.Describe()
		keyTable(&page, d.Name, d.Summary, d.Params)
		for _, in := range d.Inputs {
			fmt.Fprintf(&page, "\nInput `%s(%s)`: %s.\n", in.Name, strings.Join(in.Args, ", "), strings.TrimSuffix(in.Help, "."))
		}
	}
	const path = "../docs/keys.md"
	if *writeKeys {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != page.String() {
		t.Errorf("%s is out of date (%v); run this test with -write-keys", path, err)
	}
}
