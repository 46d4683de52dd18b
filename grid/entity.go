package grid

import "github.com/retick/retick/sim"

// Kind tells entities apart, such as sheep from wolves. It is an index into [Definition.Kinds].
type Kind int8

// Any stands for every kind, in a search or a phase.
const Any Kind = -1

// KindInfo names a kind and says how its entities are drawn.
type KindInfo struct {
	// Name, such as "wolves", labels the kind in the legend and the column "kind", and names the metric that counts it.
	Name  string
	Color sim.Color
	// Radius is in cells. Zero means half a cell, and a negative one leaves the kind out of pictures.
	Radius float64
}

// Entity is one agent. It stands on one cell, which others may share.
type Entity[E any] struct {
	id   int64 `sim:"agent_id,id"`
	x    int32 `sim:"position_x"`
	y    int32 `sim:"position_y"`
	row  int32 `sim:"-"`
	kind Kind
	gone bool `sim:"-"`

	// State is the model's own data.
	State E `sim:",inline"`
}

// ID returns the entity's number. IDs start at 0 and are never used again. Under [Definition.Lineage],
// that of an entity born in step s is s times 10⁹, plus a number below 10⁹ that follows from its parent.
func (e *Entity[E]) ID() int64 { return e.id }

// Kind returns the kind that the entity was spawned as.
func (e *Entity[E]) Kind() Kind { return e.kind }

// Pos returns the cell that the entity stands on.
func (e *Entity[E]) Pos() Pos { return Pos{int(e.x), int(e.y)} }
