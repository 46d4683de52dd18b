// Page runs the tests that compare the engine with known results, and writes docs/validation.md.
//
//	go run ./internal/testkit/validation/page
//
// Run it from the root of the checkout. It exits 1 if a test fails, after writing the page.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/retick/retick/internal/testkit/validation"
)

const preface = "# Validation\n\n" +
	"Each row sets a result from theory, a public record or a separate implementation beside the engine's own.\n" +
	"Each is also an assertion in a test, and `go run ./internal/testkit/validation/page` makes this page by running those tests.\n"

type section struct {
	name    validation.Section
	setting string
}

var sections = []section{
	{validation.Integrators, "One body on a Kepler orbit with a semi-major axis of 1 and eccentricity e, started at its closest approach. " +
		"Semi-implicit Euler is symplectic: its energy error is large, but it does not drift."},
	{validation.Collisions, "A gas of hard spheres in a periodic box, against Enskog's collision rate and Haff's cooling law."},
	{validation.Neighbours, "Counts that follow from the geometry of a periodic box."},
	{validation.Radio, "Energy and age follow from the link model. The limit of consensus under delay is that of the linear delayed recurrence."},
	{validation.Channel, "Path loss, bit errors, shadowing, fading, access to the channel and connectivity, each against its closed form. " +
		"The comparison with ns-3 is in the [benchmarks](benchmarks.md)."},
	{validation.Scenes, "Lines of sight, jamming, drag, unequal masses, rays and bit flips, each against its closed form."},
	{validation.Vicsek, "The model of Vicsek and others (1995), at speed 0.03 and range 1. The expected values are from a separate implementation."},
	{validation.Grids, "Recorded histories of patterns in Conway's Life, and of Langton's ant."},
	{validation.Modelling, "The grid kit's networks, continuous places, diffusion and paths, against theory and a plain search."},
	{validation.Studies, "Sobol indices of Ishigami's function, whose true values are known."},
	{validation.Random, "The Mersenne Twister against the C++ standard and libstdc++, and the keyed draws against independence."},
}

func main() {
	log.SetFlags(0)
	packages, err := packagesWithRows()
	if err != nil {
		log.Fatal(err)
	}
	tests := exec.Command("go", append([]string{"test", "-json", "-run", "^TestValid"}, packages...)...)
	tests.Stderr = os.Stderr
	events, testErr := tests.Output()
	rows, err := readRows(events)
	if err == nil {
		err = writePage("docs/validation.md", rows)
	}
	if err = cmp.Or(testErr, err); err != nil {
		log.Fatalf("go test -run ^TestValid %s: %v", strings.Join(packages, " "), err)
	}
	fmt.Printf("docs/validation.md: all %d results hold\n", len(rows))
}

func packagesWithRows() ([]string, error) {
	const format = `{{$p := .ImportPath}}{{range .TestImports}}{{$p}} {{.}}{{"\n"}}{{end}}{{range .XTestImports}}{{$p}} {{.}}{{"\n"}}{{end}}`
	imports, err := exec.Command("go", "list", "-f", format, "./...").Output()
	var packages []string
	for line := range strings.Lines(string(imports)) {
		if importer, imported, _ := strings.Cut(line, " "); strings.HasSuffix(imported, "/internal/testkit/validation\n") {
			packages = append(packages, importer)
		}
	}
	return slices.Compact(packages), err
}

// readRows returns the rows in an order that does not depend on how the tests were scheduled.
func readRows(events []byte) ([]validation.Row, error) {
	type event struct{ Package, Test, Key, Value string }
	var found []event
	for in := json.NewDecoder(bytes.NewReader(events)); in.More(); {
		var e event
		if err := in.Decode(&e); err != nil {
			return nil, err
		}
		if e.Key == validation.Attr {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b event) int { return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Test, b.Test)) })
	rows := make([]validation.Row, len(found))
	for i, e := range found {
		if err := json.Unmarshal([]byte(e.Value), &rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func writePage(path string, rows []validation.Row) error {
	var page strings.Builder
	page.WriteString(preface)
	for _, row := range rows {
		if !slices.ContainsFunc(sections, func(s section) bool { return string(s.name) == row.Section }) {
			return fmt.Errorf("the page has no section %q", row.Section)
		}
	}
	cell := strings.NewReplacer("|", `\|`, "*", `\*`).Replace
	for _, s := range sections {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| Result | Expected | Retick | Holds |\n|---|---|---|---|\n", s.name, s.setting)
		empty := page.Len()
		for _, row := range rows {
			if row.Section == string(s.name) {
				holds := map[bool]string{true: "yes", false: "**no**"}[row.OK]
				fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", cell(row.What), cell(row.Expected), cell(row.Ours), holds)
			}
		}
		if page.Len() == empty {
			return fmt.Errorf("no test gave a row for %s", s.name)
		}
	}
	return os.WriteFile(path, []byte(page.String()), 0o666)
}
