package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/retick/retick/internal/core/suggest"
	"github.com/retick/retick/internal/files/config"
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
