// Package binding is every call that the Python package makes into the engine.
//
// A call is a [Header], input bytes and room for output, so it reads the same through the C
// library and over a socket. The format is private to the package, and a user's program that speaks
// another version of it is turned away: see [ServeProgram].
//
// To add a call, list it in functions, simulationCalls or batchCalls. Python reaches the first with
// Engine.call(name, args) and the others with Handle.call(name, args).
package binding

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/retick/retick/internal/core/parallel"
	"github.com/retick/retick/sim"
)

// functions are the engine's own calls. Each returns nil, a value for JSON, or newReply's result.
var functions = map[string]func(*Engine, request) (any, error){
	"new":   (*Engine).newSimulation,
	"twin":  (*Engine).twin,
	"load":  (*Engine).load,
	"thaw":  (*Engine).thaw,
	"batch": (*Engine).newBatch,
	"diff":  (*Engine).diff,
	"write": (*Engine).write,

	"sweep":       (*Engine).newSweep,
	"study":       (*Engine).newStudy,
	"study_of":    (*Engine).studyOf,
	"check_rerun": (*Engine).checkRerun,
}

// object is what a handle stands for. It takes its calls in turn.
type object interface {
	call(name []byte, r request) (any, error)
	// close returns any last warnings.
	close() ([]string, error)
}

// Engine holds the objects of one process. It is safe for concurrent use.
type Engine struct {
	models []sim.Model

	mu      sync.RWMutex
	objects map[int64]object
	last    int64 // Handles are never reused, so a stale one cannot reach another's object.

	serving atomic.Int64 // the number of the stream's call that is under way, or 0
}

// NewEngine returns an engine for the models.
func NewEngine(models []sim.Model) *Engine {
	return &Engine{models: models, objects: map[int64]object{}}
}

// Call makes a call and returns its reply, or nil for a success with nothing to say. It never panics.
func (e *Engine) Call(h Header, in, out []byte) (message []byte) {
	defer func() {
		if r := recover(); r != nil {
			value, stack := r, debug.Stack()
			if p, inTask := r.(*parallel.Panic); inTask {
				value, stack = p.Value, p.Stack
			}
			message = encodeFault(fmt.Errorf("the engine or its model panicked in %s, which is a bug: %v\n%s", h.Name, value, stack))
		}
	}()
	result, err := e.dispatch(h, request{in, out})
	message, encoded := result.(reply)
	if err == nil && result != nil && !encoded {
		message, err = newReply(result)
	}
	if err != nil {
		return encodeFault(err)
	}
	return message
}

func (e *Engine) dispatch(h Header, r request) (any, error) {
	if h.Handle == 0 {
		return invoke(functions, e, h.Name, r)
	}
	o := e.find(h.Handle)
	switch {
	case o == nil:
		return nil, errClosed
	case string(h.Name) != "close":
		return o.call(h.Name, r)
	}
	e.mu.Lock()
	delete(e.objects, h.Handle)
	e.mu.Unlock()
	return o.close()
}

func invoke[T any](calls map[string]func(T, request) (any, error), receiver T, name []byte, r request) (any, error) {
	if f := calls[string(name)]; f != nil {
		return f(receiver, r)
	}
	return nil, fmt.Errorf("the engine has no call %q; its library is not the one that this package was built with", name)
}

func (e *Engine) find(handle int64) object {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.objects[handle]
}

func (e *Engine) findSimulation(handle int64) (*simulation, error) {
	if s, ok := e.find(handle).(*simulation); ok {
		return s, nil
	}
	return nil, errClosed
}

func (e *Engine) add(o object) int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.last++
	e.objects[e.last] = o
	return e.last
}

func (e *Engine) closeAll() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, o := range e.objects {
		_, _ = o.close() // Nobody is left to tell.
	}
	clear(e.objects)
}
