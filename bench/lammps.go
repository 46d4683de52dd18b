package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// lammpsInput is a random gas whose atoms all move at one speed, like the swarm's. Sigma is tiny,
// so that forces are computed for every pair but barely act. The first run sorts the atoms and warms the caches.
const lammpsInput = `
units lj
atom_style atomic
region box block -%[1]g %[1]g -%[1]g %[1]g -%[1]g %[1]g
create_box 1 box
create_atoms 1 random %[2]d 4711 box
mass 1 1.0
variable z atom random(-1,1,11)
variable angle atom random(0,2*PI,11)
set group all vz v_z
variable vx atom %[3]g*sqrt(1-vz*vz)
set group all vx v_vx
set group all vy v_angle
variable ny atom vx*sin(vy)
variable nx atom vx*cos(vy)
variable nz atom %[3]g*vz
velocity all set v_nx v_ny v_nz
pair_style lj/cut %[4]g
pair_coeff 1 1 1.0 1e-4
neighbor %[5]g bin
neigh_modify every 1 delay 0 check %[6]s
fix 1 all nve
timestep %[7]g
run 2
run %[8]d
`

var (
	loopTime   = regexp.MustCompile(`Loop time of (\S+) on 1 procs`)
	neighbours = regexp.MustCompile(`Ave neighs/atom = (\S+)`)
)

// lammps returns nanoseconds per atom per step, and the mean degree of its lists.
func lammps(g gas, skin float64, steps int) (ns, degree float64, err error) {
	if _, err := exec.LookPath("lmp"); err != nil {
		return 0, 0, errors.New("this suite needs LAMMPS: apt-get install lammps")
	}
	check := "no"
	if skin > 0 {
		check = "yes"
	}
	cmd := exec.Command("lmp", "-log", "none")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(lammpsInput, g.bound(), g.agents, gasSpeed, gasRange, skin, check, g.dt, steps))
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1")
	log, err := output(cmd)
	if err != nil {
		return 0, 0, err
	}
	last := func(re *regexp.Regexp) float64 {
		all := re.FindAllStringSubmatch(log, -1)
		if len(all) == 0 {
			err = fmt.Errorf("LAMMPS printed no %q:\n%s", re, log)
			return 0
		}
		v, parseErr := strconv.ParseFloat(all[len(all)-1][1], 64)
		err = errors.Join(err, parseErr)
		return v
	}
	ns, degree = last(loopTime)*1e9/float64(g.agents*steps), 2*last(neighbours)
	return ns, degree, err
}
