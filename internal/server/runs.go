package server

import "github.com/retick/retick/internal/hosting"

type exportRequest struct {
	Name    string   `json:"name" doc:"Of the run."`
	Branch  string   `json:"branch,omitempty" doc:"The current one unless given."`
	Table   string   `json:"table,omitempty" doc:"The first of the world's tables unless given."`
	From    *whole   `json:"from,omitempty" minimum:"0" doc:"The first step. That of the timeline unless given."`
	To      *whole   `json:"to,omitempty" minimum:"0" doc:"The last step. That of the branch unless given."`
	Every   whole    `json:"every,omitempty" minimum:"1" default:"1" doc:"The steps from one part to the next."`
	Columns []string `json:"columns,omitempty" doc:"Names, or all. Unless given, the positions of agents, and all of any other table."`
	Force   bool     `json:"force,omitempty" doc:"Replace a run of that name."`
}

type runInfo struct {
	Name      string `json:"name"`
	Parts     int    `json:"parts" doc:"One for each logged step."`
	FirstStep int64  `json:"first_step"`
	LastStep  int64  `json:"last_step"`
	Bytes     int64  `json:"bytes"`
}

func infoOf(r hosting.Run) runInfo { return runInfo{r.Name, r.Parts, r.FirstStep, r.LastStep, r.Bytes} }

func (s *Server) export(c *call, in *exportRequest) (*runInfo, error) {
	run, err := c.sim.Export(c, hosting.Export{
		Name: in.Name, Branch: in.Branch, Table: in.Table, From: in.From.orNil(), To: in.To.orNil(),
		Every: int64(in.Every), Columns: in.Columns, Force: in.Force,
	})
	return new(infoOf(run)), err
}

type runList struct {
	Runs []runInfo `json:"runs" nullable:"false"`
}

func (s *Server) listRuns(c *call, _ *none) (*runList, error) {
	runs, err := c.tenant.Runs()
	out := &runList{Runs: []runInfo{}}
	for _, run := range runs {
		out.Runs = append(out.Runs, infoOf(run))
	}
	return out, err
}

func (s *Server) deleteRun(c *call, _ *none) (*none, error) {
	return nil, c.tenant.DeleteRun(c.r.PathValue("name"))
}
