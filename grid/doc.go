// Package grid makes models of entities on a finite plane of cells, walled or wrapped.
//
// A model is four plain types, which the compiler checks throughout: P, its params, as in
// [sim.Definition]; C, what a cell holds; E, what an entity holds; and G, its globals. [None]
// stands for any that it does not need. [Define] turns them and a list of phases into a [sim.Model].
//
// A model may opt in to real positions and headings ([Place]), links between entities ([Linking]), distances
// over a map ([Route]), and draws that keep a what-if local ([Definition.Lineage]).
//
// Model code meets the world through three handles:
//
//   - a [View] reads it, and hands out copies;
//   - a [Turn] is the view of one entity, which can also ask for actions;
//   - a [Universe] edits it, and hands out pointers. The generator, the rules of actions, inputs and
//     [Edit] phases get one.
//
// A handle holds only for the call that it is passed to. Neither this package nor a model may
// touch a clock, a file or the network.
package grid

// None is the type to give for cells, entities or globals that hold nothing.
type None struct{}
