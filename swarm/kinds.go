package swarm

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/sim"
)

// maxKinds lets a byte hold an agent's kind.
const maxKinds = 256

// A kind is one row of the table of kinds, with the keys' values in its empty cells.
type kind struct {
	name       string
	count      int // -1 if the cell is empty
	controller string
	pilot      int  // the controller's place in the roster
	steered    bool // its row names the controller
	fixed      bool
	jams       bool
	color      sim.Color

	speedLimit, accLimit, drag float64
	radius, mass               float64
	commRange, txDBm, jamDBm   float64
	sensorRange                float64
}

// kindCells describes the columns of the table of kinds, each of which is also a key such as scout.drag.
func kindCells(controllers []string) []sim.Param {
	number := func(key string, least, most float64, unit, help string) sim.Param {
		return sim.Param{Key: key, Type: sim.FloatParam, Min: &least, Max: &most, Unit: unit, Help: help, Live: true}
	}
	all := []sim.Param{
		{Key: "count", Type: sim.IntParam, Min: new(0.0), Max: new(float64(maxAgents)), Help: "how many agents are of this kind"},
		{Key: "controller", Type: sim.StringParam, Choices: controllers, Live: true, Help: "what steers them"},
		number("speed_limit", 0, 1e15, "m/s", "their greatest speed; 0 means no limit"),
		number("acc_limit", 0, 1e15, "m/s²", "the greatest length of their actions; 0 means no limit"),
		number("drag", 0, 1e15, "1/s", "adds an acceleration of -drag * velocity"),
		number("collision_radius", 0, 1e14, "m", "their radius; at 0 they collide with no other agent"),
		number("mass", 1e-15, 1e15, "kg", "their mass in collisions and energies; 1 unless set"),
		number("comm_range", 0, 1e15, "m", "how far they send; 0 means no radio"),
		number("comm_tx_dbm", -300, 300, "dBm", "their transmit power on a shared channel"),
		number("sensor_range", 0, 1e15, "m", "how far they see; 0 means no sensors"),
		{Key: "fixed", Type: sim.BoolParam, Help: "they never move"},
		number("jam_dbm", -300, 300, "dBm", "they jam a shared channel with this power, and neither send nor receive"),
		{Key: "color", Type: sim.StringParam, Live: true, Help: "a name such as red, or #rrggbb"},
	}
	for i := range all {
		all[i].Unset, all[i].Group, all[i].Needs = "the table's cell", "scene", []string{"kinds"}
	}
	return all
}

// set checks the text of one cell and stores it. The key is how an error names the cell.
func (k *kind) set(column sim.Param, key, text string) error {
	name := column.Key
	column.Key = key
	text, err := column.Parse(text)
	if err != nil {
		return err
	}
	number, _ := strconv.ParseFloat(text, 64)
	switch name {
	case "count":
		k.count = int(number)
	case "controller":
		k.controller, k.steered = text, true
	case "speed_limit":
		k.speedLimit = number
	case "acc_limit":
		k.accLimit = number
	case "drag":
		k.drag = number
	case "collision_radius":
		k.radius = number
	case "mass":
		k.mass = number
	case "comm_range":
		k.commRange = number
	case "comm_tx_dbm":
		k.txDBm = number
	case "sensor_range":
		k.sensorRange = number
	case "fixed":
		k.fixed = text == "true"
	case "jam_dbm":
		k.jamDBm, k.jams = number, true
	case "color":
		k.color, err = parseColor(key, text)
	}
	return err
}

// talks reports whether the kind sends and receives bundles.
func (k *kind) talks() bool { return k.commRange > 0 && !k.jams }

// keyName is a kind's name as it stands in a key, where case, hyphens and spaces make no difference.
func keyName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// kindNamed returns the place of a kind, or -1.
func (s *setup) kindNamed(name string) int {
	if i := slices.IndexFunc(s.kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return i
	}
	name = keyName(name)
	return slices.IndexFunc(s.kinds, func(k kind) bool { return keyName(k.name) == name })
}

func (s *setup) kindNames() []string {
	names := make([]string, len(s.kinds))
	for i := range names {
		names[i] = s.kinds[i].name
	}
	return names
}

// readKinds sets the kinds and the number of agents.
func (s *setup) readKinds(set iter.Seq2[string, string], controllers []string) error {
	p := s.p
	usual := kind{
		count: -1, controller: p.Controller, color: workingColor, speedLimit: p.SpeedLimit, accLimit: p.AccLimit, drag: p.Drag,
		radius: p.CollisionRadius, mass: 1, commRange: p.CommRange, txDBm: p.CommTxDBm, sensorRange: p.SensorRange,
	}
	if !s.hasKinds() {
		s.kinds = []kind{usual}
	} else if err := s.readKindRows(usual, kindCells(controllers)); err != nil {
		return err
	}
	var faults []error
	var spelt map[string]string
	for key, value := range set {
		if spelt == nil {
			spelt = map[string]string{}
		}
		if other, twice := spelt[keyName(key)]; twice {
			faults = append(faults, sim.BadKey(key, "this is the same cell as %s; spell it one way", other))
		}
		spelt[keyName(key)] = key
		faults = append(faults, s.setCell(key, value, kindCells(controllers)))
	}
	for i := range s.kinds {
		s.kinds[i].pilot = slices.Index(controllers, s.kinds[i].controller)
	}
	return cmp.Or(errors.Join(faults...), s.countAgents())
}

func (s *setup) readKindRows(usual kind, columns []sim.Param) error {
	f := tableFile{File: s.p.Kinds, key: "kinds"}
	names := f.texts("kind")
	switch n := len(f.Lines); {
	case n == 0 || n > maxKinds:
		return f.refuse("it has %d rows; a swarm has 1 to %d kinds", n, maxKinds)
	case names == nil:
		return f.refuse("it needs the column kind, with a name in each row")
	case f.ragged():
		return f.err()
	}
	total := 0
	for row, name := range names {
		k := usual
		k.name, k.color = strings.TrimSpace(name), palette[row%len(palette)]
		if k.name == "" {
			f.fail(row, "column kind: the cell is empty; give each kind a name")
		} else if before := s.kindNamed(k.name); before >= 0 {
			f.fail(row, "column kind: %.40q is repeated from line %d", k.name, f.Lines[before])
		}
		for _, column := range columns {
			var text string
			if c := f.find(column.Key); c.Texts != nil {
				text = strings.TrimSpace(c.Texts[row])
			} else if v := cells(c.Floats).at(row, math.NaN()); !math.IsNaN(v) {
				text = strconv.FormatFloat(v, 'g', -1, 64)
			}
			if text == "" {
				continue
			}
			if err := k.set(column, "column "+column.Key, text); err != nil {
				f.fail(row, "%v", err)
			}
		}
		if row > 0 && k.count == total && slices.Contains([]string{"total", "totals", "sum"}, keyName(k.name)) {
			f.fail(row, "this row adds up the others, and is no kind; delete it")
		}
		s.kinds, total = append(s.kinds, k), total+k.count
	}
	return f.err()
}

// setCell applies a key such as scout.drag, whose column is known to exist.
func (s *setup) setCell(key, value string, columns []sim.Param) error {
	dot := strings.LastIndexByte(key, '.')
	if !s.hasKinds() {
		return sim.BadKey(key, "this is a cell of the table of kinds, and the key kinds is not set")
	}
	row := s.kindNamed(key[:dot])
	if names := s.kindNames(); row < 0 {
		return sim.BadKey(key, "there is no kind %.40q, only %s%s", key[:dot], strings.Join(names, ", "), suggest.Hint(key[:dot], names))
	}
	column := slices.IndexFunc(columns, func(c sim.Param) bool { return c.Key == key[dot+1:] })
	return s.kinds[row].set(columns[column], key, value)
}

// fileNamesKinds reports whether the init file says which kind each agent is.
func (s *setup) fileNamesKinds() bool {
	return s.hasKinds() && slices.ContainsFunc(s.p.InitFile.Columns, func(c sim.Column) bool { return c.Name == "kind" && c.Texts != nil })
}

func (s *setup) countAgents() error {
	placed := s.p.InitFile.Name != ""
	if placed {
		s.n = len(s.p.InitFile.Lines)
	}
	if !s.hasKinds() || s.fileNamesKinds() {
		return nil
	}
	f, total := tableFile{File: s.p.Kinds, key: "kinds"}, 0
	for row, k := range s.kinds {
		if total += k.count; k.count < 0 {
			f.fail(row, "column count: %.40q has none; give it one, or give init_file a column kind", k.name)
		}
	}
	switch {
	case f.faults != nil:
		return f.err()
	case placed && total != s.n:
		return f.refuse("its counts add up to %d, but %s has %d agents; give that file a column kind, or make them agree", total, s.p.InitFile.Name, s.n)
	case total < 1 || total > maxAgents:
		return f.refuse("its counts add up to %d; a swarm has 1 to %d agents", total, maxAgents)
	}
	s.n = total
	return nil
}

// kind returns an agent's kind.
func (e *engine) kind(agent int) *kind {
	if e.kindOf == nil {
		return &e.kinds[0]
	}
	return &e.kinds[e.kindOf[agent]]
}

var namedColors = map[string]uint32{
	"blue": 0x4f8bff, "brown": 0xb5835a, "cyan": 0x5ee7f0, "gray": 0x9aa0a6, "green": 0x69db7c, "grey": 0x9aa0a6, "magenta": 0xf06bf0,
	"orange": 0xffa94d, "pink": 0xf9a8d4, "purple": 0xb197fc, "red": 0xff5d5d, "white": 0xffffff, "yellow": 0xffe066, "black": 0x000000,
}

// palette colours the kinds whose rows give no colour.
var palette = []sim.Color{
	workingColor, sim.RGB(0xffa94d), sim.RGB(0x69db7c), sim.RGB(0xf783ac), sim.RGB(0xb197fc), sim.RGB(0xffe066), sim.RGB(0xffffff), sim.RGB(0x4f8bff),
}

func parseColor(key, text string) (sim.Color, error) {
	if hex, ok := namedColors[strings.ToLower(text)]; ok {
		return sim.RGB(hex), nil
	}
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 && digits != text {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if hex, err := strconv.ParseUint(digits, 16, 32); err == nil && len(digits) == 6 {
		return sim.RGB(uint32(hex)), nil
	}
	return sim.Color{}, sim.BadKey(key, "%.40q is neither #rrggbb nor one of %s", text, strings.Join(slices.Sorted(maps.Keys(namedColors)), ", "))
}
