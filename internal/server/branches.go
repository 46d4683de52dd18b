package server

import (
	"cmp"
	"math"
	"strconv"

	"github.com/retick/retick/timeline"
)

type branchList struct {
	Branches []timeline.Branch `json:"branches" nullable:"false"`
}

func (s *Server) listBranches(c *call, _ *none) (*branchList, error) {
	branches, err := c.sim.Branches(c)
	return &branchList{branches}, err
}

func (s *Server) diff(c *call, _ *none) (*timeline.Comparison, error) {
	query := c.r.URL.Query()
	if query.Get("b") == "" {
		return nil, invalid("name the branches, like ?a=main&b=branch-1")
	}
	found, err := c.sim.Diff(c, cmp.Or(query.Get("a"), timeline.Main), query.Get("b"))
	if err != nil {
		return nil, err
	}
	numbers := 0
	for _, step := range found.Inputs {
		for _, in := range append(step.A, step.B...) {
			numbers += len(in.Args) + len(in.Agents)
		}
	}
	for i := range found.Fields {
		spellOut(&found.Fields[i])
	}
	if found.Effect != nil {
		spellOut(found.Effect)
	}
	const bytesPerNumber = 64 // as a value, and as text in a growing buffer
	return &found, c.loan.Take("the comparison", bytesPerNumber*int64(numbers), "download the recording and use retick diff")
}

// spellOut turns a value that JSON has no number for into text, since two nulls would hide the difference.
func spellOut(d *timeline.FieldDifference) {
	for _, side := range []*any{&d.A, &d.B} {
		if v, ok := (*side).(float64); ok && (math.IsNaN(v) || math.IsInf(v, 0)) {
			*side = strconv.FormatFloat(v, 'g', -1, 64)
		}
	}
}
