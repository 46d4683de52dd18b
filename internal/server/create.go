package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/config"
	"github.com/retick/retick/internal/suggest"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/timeline"
)

type createRequest struct {
	Model       string       `json:"model,omitempty" doc:"Unless given: swarm, or on a server without it the first model."`
	Config      configValues `json:"config,omitempty"`
	Files       textFiles    `json:"files,omitempty" doc:"The text of each file that the config names, by name."`
	FilesBase64 binaryFiles  `json:"files_base64,omitempty" doc:"The same for files that are not UTF-8, such as Parquet."`
}

type (
	textFiles   map[string]string
	binaryFiles map[string][]byte
)

func (f *textFiles) UnmarshalJSON(raw []byte) error {
	return decodeFew(raw, (*map[string]string)(f), "files", maxFiles)
}

func (f *binaryFiles) UnmarshalJSON(raw []byte) error {
	return decodeFew(raw, (*map[string][]byte)(f), "files_base64", maxFiles)
}

// configValues keeps numbers as they were written, since a seed may not fit a float.
type configValues map[string]any

func (v *configValues) UnmarshalJSON(raw []byte) error {
	if len(raw) > maxSmallBodyBytes {
		return tooLarge("config: it may have at most %s; long text belongs in files", formatBytes(maxSmallBodyBytes))
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode((*map[string]any)(v)) != nil {
		return invalid(`config: expected an object, like {"num_agents": "100"}`)
	}
	return nil
}

func (configValues) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, Description: "The model's keys, which GET /v1/models lists.",
		AdditionalProperties: &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}},
	}
}

func (s *Server) createSimulation(c *call, in *createRequest) (*status, error) {
	model, err := s.model(in.Model)
	if err != nil {
		return nil, err
	}
	return s.host(c, func(room *reservation) (*timeline.Timeline, error) {
		settings, err := in.settings(model.Describe())
		if err != nil {
			return nil, err
		}
		settings.Workers, settings.MaxMemory = s.options.Workers, s.limits.MemoryBytes
		return timeline.New(meteredModel{model, room}, settings, s.timelineOptions())
	})
}

func (s *Server) model(name string) (sim.Model, error) {
	var names []string
	name = strings.TrimSpace(name)
	for _, m := range s.options.Models {
		if names = append(names, m.Describe().Name); strings.EqualFold(m.Describe().Name, cmp.Or(name, "swarm")) {
			return m, nil
		}
	}
	if name == "" && len(names) > 0 {
		return s.options.Models[0], nil
	}
	return nil, invalid("unknown model %.80q; this server has %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

// settings checks the config. It opens no file but those that came with the request.
func (in *createRequest) settings(model sim.Description) (sim.Config, error) {
	settings, err := config.FromMap(in.Config)
	faults := []error{err}
	settings = slices.DeleteFunc(settings, func(s config.Setting) bool {
		refused := strings.HasPrefix(s.Key, "output_") && !slices.ContainsFunc(model.Params, func(p sim.Param) bool { return p.Key == s.Key })
		if refused {
			faults = append(faults, s.Errorf("a request cannot set the output_ keys; use the export route"))
		}
		return refused
	})
	files := map[string][]byte{}
	for name, text := range in.Files {
		files[name] = []byte(text)
	}
	for name, contents := range in.FilesBase64 {
		if _, twice := files[name]; twice {
			faults = append(faults, invalid("%.80q is in both files and files_base64", name))
		}
		files[name] = contents
	}
	run, err := config.Load(model, settings, config.FromBytes(files))
	if err := config.Join(append(faults, err)...); err != nil {
		return sim.Config{}, err
	}
	return run.Config, nil
}

// host makes a new simulation of the caller's, and answers with its status.
func (s *Server) host(c *call, open func(*reservation) (*timeline.Timeline, error)) (out *status, err error) {
	t := c.tenant
	if err := t.checkDisk(); err != nil {
		return nil, err
	}
	if !t.count.take(1) {
		return nil, overQuota("%d simulations is the limit (--max-simulations); delete one", t.count.limit)
	}
	hosted := s.newSimulation(t, newID(), &record{Version: recordVersion, Created: now()})
	hosted.lock <- struct{}{}
	t.add(hosted) // From here on, a shutdown waits for it.
	room := &reservation{tenant: t}
	defer room.release()
	err = contained(func() error {
		defer hosted.lock.leave()
		if s.life.Err() != nil {
			return errStopping
		}
		tl, err := open(room)
		if err == nil {
			err = hosted.install(tl, room)
		}
		if err == nil {
			err = hosted.settle()
		}
		if err == nil {
			out = hosted.status(roleOwner)
		}
		return err
	})
	if err != nil {
		_ = hosted.delete() // The first error is the one to tell.
		return nil, s.explain(err)
	}
	c.w.Header().Set("Location", simulationPath(hosted.id))
	return out, nil
}

// install records a timeline, and puts it in the place of the one before, if any. It needs the lock.
// After an error the simulation is as it was.
func (s *simulation) install(tl *timeline.Timeline, room *reservation) error {
	generation := s.record.Load().Generation + 1
	path := s.recordingPath(generation)
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = tl.Record(path, true)
	}
	if err == nil {
		err = tl.Flush()
	}
	if _, size := tl.Size(); err == nil && size > s.tenant.disk.limit-s.tenant.disk.used.Load()+s.usage.disk {
		err = overQuota("a recording of %s does not fit the disk quota of %s (--max-disk)", formatBytes(size), formatBytes(s.tenant.disk.limit))
	}
	if err == nil {
		err = s.amend(func(r *record) error {
			r.Generation, r.Model = generation, tl.Model().Describe().Name
			return nil
		})
	}
	if err != nil {
		_ = tl.Close()
		_ = os.Remove(path)
		return err
	}
	if s.tl != nil {
		_ = s.drop() // Its file is about to go.
	}
	_ = os.Remove(s.recordingPath(generation - 1))
	s.adopt(tl, room)
	return nil
}

// Open hosts a timeline on a server without tokens, and returns its ID. The timeline stays in memory
// and keeps its own file, if it has one. The server closes it.
func (s *Server) Open(tl *timeline.Timeline) (id string, err error) {
	if s.tokens != nil || s.folder.durable {
		return "", errors.New("only a server with no tokens and no data folder can be handed a timeline")
	}
	t := s.tenant("")
	hosted := s.newSimulation(t, newID(), &record{Version: recordVersion, Model: tl.Model().Describe().Name, Created: now()})
	if err := os.MkdirAll(hosted.dir, 0o700); err != nil {
		return "", err
	}
	hosted.foreign = true
	hosted.adopt(tl, &reservation{})
	if err := contained(hosted.settle); err != nil {
		return "", err
	}
	t.count.add(1)
	t.add(hosted)
	return hosted.id, nil
}

func (s *Server) deleteSimulation(c *call, _ *none) (*none, error) { return nil, c.sim.delete() }

// delete interrupts whatever the simulation is doing, and removes all trace of it.
func (s *simulation) delete() error {
	gone := problemf(http.StatusNotFound, "the simulation %q was deleted", s.id)
	if !s.tenant.remove(s) {
		return gone
	}
	s.end(gone)
	_ = s.shut() // What it failed to write is about to go.
	for _, sh := range s.record.Load().Shares {
		s.server.dropShare(sh)
	}
	s.tenant.count.release(1)
	return s.locked(func() error {
		defer s.measure()
		if err := discard(s.dir); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	})
}
