package server

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/core/memory"
	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/internal/hosting"
	"github.com/retick/retick/sim"
)

type createRequest struct {
	Model       string       `json:"model,omitempty" doc:"Unless given: swarm, or on a server without it the first model."`
	Name        string       `json:"name,omitempty" doc:"For people to know it by."`
	Config      configValues `json:"config,omitempty"`
	Files       textFiles    `json:"files,omitempty" doc:"The text of each file that the config names, by name."`
	FilesBase64 binaryFiles  `json:"files_base64,omitempty" doc:"The same for files that are not UTF-8, such as Parquet and PNG."`
	Like        string       `json:"like,omitempty" doc:"The ID of a simulation of the same model, whose files stand in for those that the config names and that are not sent."`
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
		return tooLarge("config: it may have at most %s; long text belongs in files", memory.Format(maxSmallBodyBytes))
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
	model, err := s.host.Model(in.Model)
	if err != nil {
		return nil, err
	}
	var kept map[string]sim.File
	if in.Like != "" {
		if kept, err = c.filesOf(in.Like, model.Describe()); err != nil {
			return nil, err
		}
	}
	return c.created(c.tenant.Create(c, c.birth(in.Name), model, func() (sim.Config, error) {
		var maxBytes int64
		if len(in.Files)+len(in.FilesBase64) > 0 { // A small file may unpack to a large table or picture.
			maxBytes = c.loan.TakeHalf()
			defer c.loan.GiveBack(maxBytes)
		}
		return in.settings(model.Describe(), kept, maxBytes)
	}))
}

func (c *call) filesOf(id string, model sim.Description) (map[string]sim.File, error) {
	other := c.tenant.Simulation(id)
	if other == nil {
		return nil, invalid("like: there is no simulation %.40q", id)
	}
	setup, err := other.Setup(c)
	if err == nil && setup.Model.Name != model.Name {
		err = invalid("like: that simulation is of the model %s, not %s", setup.Model.Name, model.Name)
	}
	return setup.Config.Files, err
}

const retryKeyHeader = "Idempotency-Key"

func (c *call) birth(name string) hosting.Birth {
	return hosting.Birth{Name: name, RetryKey: c.r.Header.Get(retryKeyHeader), Request: c.body}
}

// created is statusOf for a new simulation.
func (c *call) created(st *hosting.Status, err error) (*status, error) {
	if c.role = roleOwner; err == nil {
		c.w.Header().Set("Location", simulationPath(st.ID))
	}
	return c.statusOf(st, err)
}

func simulationPath(id string) string { return "/v1/simulations/" + id }

type renameRequest struct {
	Name string `json:"name" doc:"An empty one takes the name away."`
}

func (s *Server) rename(c *call, in *renameRequest) (*summary, error) {
	err := c.sim.Rename(in.Name)
	return new(summary(c.sim.Summary())), err
}

func (s *Server) deleteSimulation(c *call, _ *none) (*none, error) { return nil, c.sim.Delete() }

// settings checks the config. It opens no file but those that came with the request. Kept holds, by key,
// files that have been read before.
func (in *createRequest) settings(model sim.Description, kept map[string]sim.File, maxBytes int64) (sim.Config, error) {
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
	reused := map[string]string{}
	settings = slices.DeleteFunc(settings, func(s config.Setting) bool {
		_, sent := files[s.Value]
		if file, has := kept[s.Key]; has && !sent && (file.Name == s.Value || filepath.Base(file.Name) == filepath.Base(s.Value)) {
			reused[s.Key] = s.Value
		}
		return reused[s.Key] != ""
	})
	run, err := config.LoadWithin(model, settings, config.FromBytes(files), maxBytes)
	if err := config.Join(append(faults, err)...); err != nil {
		return sim.Config{}, err
	}
	for key, name := range reused {
		if run.Config.Files == nil {
			run.Config.Files = map[string]sim.File{}
		}
		run.Config.Values[key], run.Config.Files[key] = name, kept[key]
	}
	return run.Config, nil
}
