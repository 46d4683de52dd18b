package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// SpawnNetwork makes the network of an edge list, in Init. The file is a table with a row for each link,
// from a key with the tag
//
//	columns:"source|from:text,target|to:text,weight"
//
// Each name in it becomes an entity, in the order in which the names first appear, on a random cell and
// with a zero State. [View.Name] and the tables give the names. Without the column weight, each link
// weighs 1. A link may be listed twice, but only with the same weight.
func (u *Universe[P, C, E, G]) SpawnNetwork(kind Kind, file sim.File) error {
	w := u.w
	w.needLinks()
	if w.context.Step != 0 {
		panic("grid: only Init may call SpawnNetwork")
	}
	list := edgeList{file}
	source, target, weights := list.column("source").Texts, list.column("target").Texts, list.column("weight").Floats
	if len(source) == 0 || len(target) != len(source) || len(weights) > 0 && len(weights) != len(source) {
		return list.errorf(-1, "an edge list needs the columns source and target, and a row for each link")
	}
	if !w.roomForLinks(len(source)) {
		return w.fault
	}
	rows := map[string]int32{}
	rowOf := func(name string) int32 {
		row, known := rows[name]
		if !known && w.fault == nil {
			row = u.Spawn(kind, u.RandomPos(), *new(E)).row
			w.names = append(w.names, make([]string, w.total()-len(w.names))...)
			rows[name], w.names[row] = row, name // In Init, rows and IDs are the same.
		}
		return row
	}
	links := make([]listedEdge, len(source))
	for i := range links {
		from, to := strings.TrimSpace(source[i]), strings.TrimSpace(target[i])
		e := edge{rowOf(from), rowOf(to), 1}
		if len(weights) > 0 {
			e.weight = weights[i]
		}
		switch {
		case w.fault != nil:
			return w.fault
		case from == "" || to == "" || math.IsNaN(e.weight):
			return list.errorf(i, "the row has an empty cell")
		case from == to:
			return list.errorf(i, "%.40q is linked to itself; remove that row", from)
		case w.linking == Undirected && e.from > e.to:
			e.from, e.to = e.to, e.from
		}
		links[i] = listedEdge{e, i}
	}
	w.notes = append(w.notes, lookalikes(file.Name, w.names)...)
	edges, err := list.distinct(links)
	if err == nil {
		w.joinAll(edges, false)
	}
	return cmp.Or(err, w.fault)
}

// Name returns the name that an entity had in an edge list, or "" if it came from none.
func (v *View[P, C, E, G]) Name(id int64) string { return v.w.name(id) }

func (w *world[P, C, E, G]) name(id int64) string {
	if uint64(id) < uint64(len(w.names)) {
		return w.names[id]
	}
	return ""
}

// lookalikes warns of the first two names that are probably one, typed in two ways.
func lookalikes(file string, names []string) (warnings []string) {
	seen := make(map[string]string, len(names))
	for _, name := range names {
		plain := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(name, ".0"), "."))
		if other, taken := seen[plain]; taken && other != name {
			return []string{fmt.Sprintf("%s has both %.40q and %.40q, which count as two nodes", file, other, name)}
		}
		seen[plain] = name
	}
	return nil
}

type edgeList struct{ sim.File }

type listedEdge struct {
	edge
	index int
}

func (l edgeList) column(name string) sim.Column {
	c, _ := (&sim.Rows{Columns: l.Columns}).Column(name)
	return c
}

// distinct sorts the links, so that each list is built from its start, and drops the repeats.
func (l edgeList) distinct(links []listedEdge) ([]edge, error) {
	slices.SortFunc(links, func(a, b listedEdge) int { return cmp.Or(int(a.from-b.from), int(a.to-b.to), a.index-b.index) })
	edges := make([]edge, 0, len(links))
	for i, e := range links {
		if i == 0 || e.from != links[i-1].from || e.to != links[i-1].to {
			edges = append(edges, e.edge)
		} else if before := links[i-1].weight; e.weight != before {
			return nil, l.errorf(e.index, "this link has the weight %v, but an earlier row gives it %v", e.weight, before)
		}
	}
	return edges, nil
}

func (l edgeList) errorf(row int, format string, args ...any) error {
	err := &sim.ConfigError{File: l.Name, Cause: fmt.Sprintf(format, args...)}
	if uint(row) < uint(len(l.Lines)) {
		err.Line = l.Lines[row]
	}
	return err
}
