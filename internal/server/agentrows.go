package server

import (
	"bytes"
	"sort"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/sim"
)

// agentRows is numbers for each agent: an array of rows in ID order, or an object of rows by ID.
// It keeps the JSON until it is known which input it is for.
type agentRows struct {
	raw []byte
	// bare lets a number stand for a row.
	bare bool
}

func (a *agentRows) UnmarshalJSON(raw []byte) error {
	a.raw = bytes.Clone(raw)
	return nil
}

func (agentRows) Schema(huma.Registry) *huma.Schema {
	row := &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeNumber}}
	return &huma.Schema{OneOf: []*huma.Schema{
		{Type: huma.TypeArray, Items: row, Description: "A row for every agent, in ID order."},
		{Type: huma.TypeObject, AdditionalProperties: row, Description: "Rows by agent ID."},
	}}
}

// agentNumbers is agentRows of one number each, which need not stand in an array. True is 1, and false 0.
type agentNumbers agentRows

func (a *agentNumbers) UnmarshalJSON(raw []byte) error {
	a.raw, a.bare = bytes.Clone(raw), true
	return nil
}

func (agentNumbers) Schema(huma.Registry) *huma.Schema {
	number := &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}}
	return &huma.Schema{OneOf: []*huma.Schema{
		{Type: huma.TypeArray, Items: number, Description: "One for every agent, in ID order."},
		{Type: huma.TypeObject, AdditionalProperties: number, Description: "By agent ID."},
	}}
}

// input returns the rows as an input of that kind. They are valid JSON, so it need only find the numbers.
func (a *agentRows) input(kind string, model sim.Description) (sim.Input, error) {
	p := rowParser{in: sim.Input{Kind: kind}, bare: a.bare}
	if commas := bytes.Count(a.raw, []byte{','}); commas > 0 {
		p.in.Args = make([]float64, 0, commas+1)
	}
	for _, k := range model.Inputs {
		if k.Name == kind {
			p.width = len(k.Args)
		}
	}
	switch a.raw[0] {
	case '[':
		rest := skipSpace(a.raw[1:])
		for agent := int64(0); rest[0] != ']'; agent++ {
			var err error
			if rest, err = p.row(rest, agent); err != nil {
				return p.in, err
			}
		}
		return p.in, nil
	case '{':
		err := p.byID(a.raw)
		return p.in, err
	}
	return p.in, invalid("%s: expected an array of rows, or an object of rows by agent ID", kind)
}

type rowParser struct {
	in sim.Input
	// width is that of every row, or zero until it is known.
	width int
	bare  bool
}

// byID reads an object, and puts its rows in ID order, so that the order of keys is no part of an input.
func (p *rowParser) byID(object []byte) (err error) {
	for rest := skipSpace(object[1:]); rest[0] != '}'; {
		key, after, _ := bytes.Cut(rest[1:], []byte{'"'})
		id, wrong := strconv.ParseInt(string(key), 10, 64)
		if wrong != nil || key[0] < '0' || key[0] == '0' && len(key) > 1 {
			return invalid("%s: %.40q is not an agent's ID", p.in.Kind, key)
		}
		p.in.Agents = append(p.in.Agents, id)
		if rest, err = p.row(skipSpace(skipSpace(after)[1:]), id); err != nil {
			return err
		}
	}
	if !sort.IsSorted(p) {
		sort.Sort(p)
	}
	for i := 1; i < p.Len(); i++ {
		if !p.Less(i-1, i) {
			return invalid("%s: agent %d is given twice", p.in.Kind, p.in.Agents[i])
		}
	}
	return nil
}

func (p *rowParser) Len() int           { return len(p.in.Agents) }
func (p *rowParser) Less(i, j int) bool { return p.in.Agents[i] < p.in.Agents[j] }

func (p *rowParser) Swap(i, j int) {
	p.in.Agents[i], p.in.Agents[j] = p.in.Agents[j], p.in.Agents[i]
	a, b := p.in.Args[i*p.width:], p.in.Args[j*p.width:]
	for k := range p.width {
		a[k], b[k] = b[k], a[k]
	}
}

// row reads the array of numbers at the start of text, and returns what follows it and its comma.
func (p *rowParser) row(text []byte, agent int64) (rest []byte, err error) {
	start := len(p.in.Args)
	if text[0] != '[' && p.bare {
		if text, err = p.number(text, agent); err != nil {
			return nil, err
		}
		return text, p.checkWidth(1, agent)
	}
	if text[0] != '[' {
		return nil, invalid("%s: the row of agent %d is not an array of numbers", p.in.Kind, agent)
	}
	for text = skipSpace(text[1:]); text[0] != ']'; {
		if text, err = p.number(text, agent); err != nil {
			return nil, err
		}
	}
	return skipComma(text[1:]), p.checkWidth(len(p.in.Args)-start, agent)
}

// number reads the one at the start of text, and returns what follows it and its comma.
func (p *rowParser) number(text []byte, agent int64) (rest []byte, err error) {
	end := 0
	for text[end] > ' ' && text[end] != ',' && text[end] != ']' && text[end] != '}' {
		end++
	}
	var v float64
	switch word := text[:end]; {
	case p.bare && string(word) == "true":
		v = 1
	case p.bare && string(word) == "false":
	default:
		if v, err = strconv.ParseFloat(string(word), 64); err != nil {
			return nil, invalid("%s: %.40s, in the row of agent %d, is not a finite number", p.in.Kind, word, agent)
		}
	}
	p.in.Args = append(p.in.Args, v)
	return skipComma(text[end:]), nil
}

func (p *rowParser) checkWidth(got int, agent int64) error {
	if p.width == 0 {
		p.width = got
	}
	if got == 0 {
		return invalid("%s: the row of agent %d is empty", p.in.Kind, agent)
	}
	if got != p.width {
		return invalid("%s: the row of agent %d has %d numbers, not %d", p.in.Kind, agent, got, p.width)
	}
	return nil
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

func skipComma(text []byte) []byte {
	if text = skipSpace(text); len(text) > 0 && text[0] == ',' {
		return skipSpace(text[1:])
	}
	return text
}
