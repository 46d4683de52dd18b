package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/retick/retick/sim"
)

var wanted = Wanted{Columns: [][]string{{"agent_id", "id"}, {"position_x", "x"}, {"position_y", "y"}}}

// read returns a file's columns and lines as text.
func read(contents string) (string, error) {
	file, err := Read("a.csv", strings.NewReader(contents), wanted)
	var out []string
	for _, c := range file.Columns {
		out = append(out, fmt.Sprint(c.Name, c.Floats))
	}
	return strings.Join(out, " "), err
}

const cleanColumns = "agent_id[0 1] position_x[1.5 -2] position_y[1000 0.25]"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           "agent_id,position_x,position_y\n0,1.5,1000\n1,-2,0.25\n",
		"semicolons":      "sep=;\r\nid;x;y\r\n0;1,500;1000\r\n1;-2;0,25",
		"tabs":            "id\tnote\tx\ty\n0\t\t1,5\t1E3\n1\t\t-2\t0,25\n",
		"quoted commas":   "id,x,y\n0,\"1,5\",1000\n1,-2,\"0,25\"\n",
		"order and case":  "\ufeffY (m), Position X ,Name,ID\n1000, 1.5,\"a,\nb\",0\n.25,\u22122,5\" disk,1.0\n",
		"title and gaps":  "Start of x and y, run 3\n,,\n\nid,x,y,\n0,1.5,1000,\n,,,\n# half way\n\n1,-2,0.25,\n\n",
		"numpy":           "# id x y\n0.0e+00 1.5e+00 1.0e+03\n1.0e+00  -2.0e+00 2.5e-01\n",
		"pandas, a gap":   "id mass x y group\n0 1.0 1.5 1000 7\n1  -2 0.25 \n",
		"pandas, index":   " id x y\n7 0 1.5 1000\n8 1 -2 0.25\n",
		"booleans":        "id,x,y\nFalse,1.5,1000\nTRUE,-2,0.25\n",
		"R, write.table":  "\"id\" \"x\" \"y\"\n\"1\" 0 1.5 1000\n\"b c\" 1 -2 0.25\n",
		"R, with tabs":    "\"id\"\t\"x\"\t\"y\"\t\"note\"\n\"1\"\t0\t1.5\t1000\t\n\"2\"\t1\t-2\t0.25\tNA\n",
		"R, dotted":       "\"\";\"id\";\"position.x..m.s.\";\"y.m.\";\"x.1\"\n\"1\";0;1,5;1000;9\n\"2\";1;-2;0,25;9\n",
		"windows-1252":    "D\xe9part\nid,x (\xb5m),y,caf\xe9\n0,1.5,1000,\xe9\n1,-2,0.25,\n",
		"joined files":    "id,x,y\n0,1.5,1000\nid,x,y\n1,-2,0.25\n",
		"own output":      "timestamp,agent_id,x,y\n0,0,9,9\n0,1,9,9\n0,2,9,9\n0.5,0,1.5,1000\n0.5,1,-2,0.25\n",
		"sorted by agent": "timestamp,agent_id,x,y\n0,0,9,9\n2,0,1.5,1000\n1,0,9,9\n0,1,9,9\n2,1,-2,0.25\n",
		"measured times":  "timestamp,agent_id,x,y\n17,0,1.5,1000\n18,1,-2,0.25\n",
		"dates":           "timestamp,agent_id,x,y\nnoon,0,1.5,1000\n12:01,1,-2,0.25\n",
	} {
		if got, err := read(text); err != nil || got != cleanColumns {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestFaultsNameLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"title\n\nx,y\n1,2\n\n3,\n":             "a.csv:6: column 2 (y): the cell is empty",
		"x,y\n1,two\nNaN,1":                     "a.csv:2: column 2 (y): \"two\" is not a number\na.csv:3: column 1 (x): \"NaN\" is not a finite",
		"x,y,note\n#N/A,2,":                     `a.csv:2: column 1 (x): "#N/A" is not a number`,
		"x,y\n1,5,2,5":                          "a.csv:2: the row has 4 cells and the header 2",
		"x\ty\n1,000\t2":                        `a.csv:2: column 1 (x): "1,000" is ambiguous`,
		"x;y\n1.000;2,5":                        "both points and commas",
		"x,position_x\n1,2":                     "a.csv:1: columns 1 (x) and 2 (position_x) both give position_x",
		"x,y,note\n1,2,\"open\n3,4,b\n5,6,c\n":  "a.csv:2: column 3: a quote opens",
		"1,2\n3,4":                              "no header names any of the columns agent_id, id, position_x",
		"x,y\n":                                 "a.csv: the table has no rows",
		" \n":                                   "a.csv: the file is empty",
		"id m x y g\n0  1 2 3 4\n1 2 3 4\n":     "a.csv:3: the row has 4 cells and the header 5; spaces cannot show",
		"id,m,x,y,g\n0,1,2,3\n":                 "a.csv:2: the row has 4 cells and the header 5",
		"id x y\n1 0 1 2\n2 1 1 2\n":            "a.csv:2: the row has 4 cells and the header 3; name every column",
		"\"x\",\"y\"\n\"1\",\"2\",\"3\"\n":      "a.csv:2: the row has 3 cells",
		"x\xa0(m),y\n1,2":                       "save the file as UTF-8",
		"x,y\n1\xa0,2":                          "save the file as UTF-8",
		"\x1f\x8b\x08\x00\x00":                  "not a text file",
		"PAR1 and no more":                      "damaged",
		"x\n" + strings.Repeat("1", 2<<20):      "at most 1 MiB",
		"x\n" + strings.Repeat("no\n", 100_000): "a.csv:21:",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 2000 {
			t.Errorf("%.40q: got %.300v, want %s", text, err, want)
		}
	}
}

func TestMisspeltColumnsAreRefused(t *testing.T) {
	want := [][]string{{"position_x", "x"}, {"position_z"}, {"velocity_x", "vx"}, {"velocity_y"}, {"energy"}, {"faulty"}, {"value"}}
	for column, meant := range map[string]string{
		"velocty_x": "velocity_x", "Veloctiy Y (m/s)": "velocity_y", "vel_x": "velocity_x", "x_velocity": "velocity_x",
		"posZ": "position_z", "postion_z": "position_z", "enrgy": "energy", "fault": "faulty", "values": "value",
		"velocity_x_m_s": "velocity_x", "vx_mps": "velocity_x", "vel.x": "velocity_x",
		"name": "", "speed": "", "velocity": "", "velocity_w": "", "energy_j": "", "value2": "", "acceleration_x": "",
		"target_position_z": "", "density": "", "valid": "", "ax": "", "pos_x": "", "": "",
	} {
		_, err := Read("a.csv", strings.NewReader("x,"+column+"\n1,0\n"), Wanted{Columns: want})
		hint := fmt.Sprintf("a.csv:1: column 2: %q is not read; did you mean %q?", column, meant)
		if (meant == "") != (err == nil) || err != nil && !strings.HasPrefix(err.Error(), hint) {
			t.Errorf("%s: got %v, want a hint of %q", column, err, meant)
		}
	}
}

type foreignRow struct {
	ID   int32    `parquet:"ID"`
	X    *float32 `parquet:"x,snappy"`
	Y    int64    `parquet:"y,decimal(2:12)"`
	Tags []string `parquet:"tags"`
}

func foreignFile(t testing.TB, rows ...foreignRow) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestParquetOfOtherWriters(t *testing.T) {
	first := foreignRow{0, new(float32(1.5)), 100000, []string{"a", "b"}}
	if got, err := read(foreignFile(t, first, foreignRow{1, new(float32(-2)), 25, nil})); err != nil || got != cleanColumns {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := read(foreignFile(t, first, foreignRow{ID: 1})); err == nil || !strings.Contains(err.Error(), "a.csv:2: column 2 (position_x): the cell is empty") {
		t.Errorf("a null gave %v", err)
	}
}

// pandas wrote these.
func TestParquetOfPandas(t *testing.T) {
	for name, want := range map[string]string{
		"unsigned-y":       "agent_id[0 1 2] position_x[1.5 -2.25 1e-05] position_y[10 20 3e+09]",
		"descending-index": "agent_id[2 1 0] position_x[1e-05 -2.25 1.5] position_y[30.5 20 10]",
	} {
		if got, err := read(mustRead(t, "testdata/"+name+".parquet")); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestTextAndBlanks(t *testing.T) {
	want := Wanted{Columns: [][]string{{"id"}, {"x"}}, Texts: []string{"id"}, Blanks: true}
	for _, contents := range []string{"id,x\n7,NA\n8,1.5\n", foreignFile(t, foreignRow{ID: 7}, foreignRow{ID: 8, X: new(float32(1.5))})} {
		file, err := Read("a", strings.NewReader(contents), want)
		if must(t, err); fmt.Sprintf("%q %v", file.Columns[0].Texts, file.Columns[1].Floats) != `["7" "8"] [NaN 1.5]` {
			t.Errorf("got %+v", file)
		}
	}
}

func checkRead(t *testing.T, contents string) error {
	file, err := Read("a.csv", strings.NewReader(contents), wanted)
	for _, c := range file.Columns {
		if c.Len() != len(file.Lines) {
			t.Fatalf("%s has %d cells for %d rows", c.Name, c.Len(), len(file.Lines))
		}
		for _, v := range c.Floats {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				t.Fatalf("%s holds %v", c.Name, v)
			}
		}
	}
	return err
}

func FuzzReadCSV(f *testing.F) {
	for _, seed := range []string{"id,x,y\n0,1,2", "t\nx;y\n1,5;\"2\"\n", "timestamp\tagent_id\tx\n0\t0\t1\n1\t0\t2", "\xff\xfex\x00\n\x001\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, contents string) {
		if err := checkRead(t, contents); err != nil && !strings.HasPrefix(contents, "PAR1") && !errors.As(err, new(*sim.ConfigError)) {
			t.Fatalf("%v names no place", err)
		}
	})
}

func FuzzReadParquet(f *testing.F) {
	f.Add(foreignFile(f, foreignRow{0, new(float32(1)), 2, nil}))
	f.Fuzz(func(t *testing.T, contents string) { _ = checkRead(t, contents) })
}

func mustRead(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
