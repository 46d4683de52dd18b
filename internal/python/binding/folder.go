package binding

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/files/config"
	"github.com/retick/retick/sim"
)

// folder is where the files that keys name are found.
type folder struct {
	// Path is the caller's working directory, which an engine in another process need not share.
	Path string
	// Tables holds, as CSV, the tables that the caller gave in place of files, by their made-up names.
	Tables map[string]string
}

// UnmarshalJSON also takes a bare path.
func (dir *folder) UnmarshalJSON(data []byte) error {
	type plain folder
	if data[0] == '"' {
		return json.Unmarshal(data, &dir.Path)
	}
	return json.Unmarshal(data, (*plain)(dir))
}

func (dir folder) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~/") {
		return path
	}
	return filepath.Join(dir.Path, path)
}

func (dir folder) open(s config.Setting) (string, io.Reader, error) {
	if table, given := dir.Tables[s.Value]; given {
		return s.Value, strings.NewReader(table), nil
	}
	if s.Line == 0 { // A config file's paths are relative to that file.
		s.Value = dir.resolve(s.Value)
	}
	return config.FromDisk(s)
}

// settings reads a config file, if there is one, and then layers of keys, each beating those before.
func (dir folder) settings(file string, layers ...map[string]string) ([]config.Setting, error) {
	var all []config.Setting
	var err error
	if file != "" {
		all, err = config.ReadFile(dir.resolve(file))
	}
	for _, layer := range layers {
		settings, layerErr := config.FromMap(layer)
		all, err = append(all, settings...), config.Join(err, layerErr)
	}
	return all, err
}

// load checks settings against a model, and reads the files and tables that they name.
func (dir folder) load(model sim.Model, settings []config.Setting, maxBytes int64) (*config.Run, error) {
	d := model.Describe()
	for _, s := range settings {
		if _, isTable := dir.Tables[s.Value]; !isTable {
			continue
		}
		if p, err := d.Param(s.Key); err != nil && strings.HasPrefix(s.Key, "output_") || err == nil && p.Type != sim.TableParam {
			return nil, s.Errorf("this key of %s takes one value, not a table", d.Name)
		}
	}
	return config.LoadWithin(d, settings, dir.open, maxBytes)
}
