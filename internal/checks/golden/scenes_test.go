package golden

import (
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/rng"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/swarm"
)

// sceneFiles is three kinds among 45 obstacles of every shape.
func sceneFiles() map[string]sim.File {
	none := math.NaN()
	numbers := func(name string, cells ...float64) sim.Column {
		return sim.Column{Name: name, Type: sim.FloatColumn, Floats: cells}
	}
	walls := sim.File{Columns: []sim.Column{{Name: "shape", Type: sim.TextColumn}}}
	for name := range strings.FieldsSeq("x y z size_x size_y size_z radius loss_db") {
		walls.Columns = append(walls.Columns, numbers(name))
	}
	draws := rng.NewKey(1).Stream()
	for row := range 45 {
		cells := []float64{draws.Range(-20, 20), draws.Range(-20, 20), draws.Range(-20, 20)}
		cells = append(cells, [][]float64{{0.1, 6, none, none, 7}, {none, none, 5, 2, none}, {none, none, none, 3, 2.5}}[row%3]...)
		walls.Lines, walls.Columns[0].Texts = append(walls.Lines, row+2), append(walls.Columns[0].Texts, []string{"box", "cylinder", "sphere"}[row%3])
		for k, v := range cells {
			walls.Columns[k+1].Floats = append(walls.Columns[k+1].Floats, v)
		}
	}
	return map[string]sim.File{"obstacles": walls, "kinds": {Lines: []int{2, 3, 4}, Columns: []sim.Column{
		{Name: "kind", Type: sim.TextColumn, Texts: []string{"light", "heavy", "post"}},
		numbers("count", 120, 60, 5), numbers("mass", none, 3.3, none), numbers("fixed", 0, 0, 1), numbers("comm_range", none, 9, 0),
	}}}
}

func TestSceneHashes(t *testing.T) {
	const common = "bound=20 dt=0.1 init_speed=3 controller=flocking collision_radius=0.7 collision_restitution=0.6 comm_range=7 comm_latency_steps=1 "
	for _, c := range []struct{ name, keys, hash string }{
		{"links", "light.count=2100 integrator=velocity_verlet drag=0.2 speed_limit=2.5 heavy.acc_limit=0.5 comm_range=3 heavy.comm_range=4 battery_j=1e-9", "c90c5dfdbdfa0f86"},
		{"shared", "comm_channel=shared comm_tx_dbm=-30 post.jam_dbm=-35 comm_stats=on battery_j=1e-7 integrator=rk4 drag=0.3 boundary=reflect", "c8b61400eb5a7696"},
		{"upsets", "boundary=teleport dims=2 seu_rate=0.1 seu_bit_low=45 seu_bit_high=63 collision_restitution=0", "647e6ba1146f8f6e"},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := sim.Config{Values: map[string]string{}, Files: sceneFiles()}
			for pair := range strings.FieldsSeq(common + c.keys) {
				key, value, _ := strings.Cut(pair, "=")
				config.Values[key] = value
			}
			if got := oneHash(t, swarm.Model, config, 10); got != c.hash {
				t.Errorf("the hash is %s, and was %s", got, c.hash)
			}
		})
	}
}
