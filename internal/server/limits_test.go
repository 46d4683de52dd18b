package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestATableThatCannotFitIsRefusedAndTheWorldRunsOn(t *testing.T) {
	r := start(t, Options{Limits: Limits{MemoryBytes: 64 << 20}})
	path := r.createOf("swarm", `"num_agents": 200, "comm_range": 1000, "comm_message_size": 1024, "fault_prob": 0`)
	r.post(path+"/step", "").ok()
	watcher := r.as(parse[shareLink](r.post(path+"/share", "")).Token)
	watcher.get(path+"/peers").refused(413, "fewer columns")
	r.post(path+"/export", `{"name": "all", "table": "peers"}`).refused(413, "--max-memory")
	equal(t, "the rows of one column", len(parse[map[string][]int](watcher.get(path + "/peers?columns=sender"))["sender"]), 200*199)
	equal(t, "the next step", r.post(path+"/step", "").status().Step, 2)
}

func TestWorldsShareOneQuotaAsTheyGrow(t *testing.T) {
	const quota = 16 << 20
	r := start(t, Options{Limits: Limits{MemoryBytes: quota}})
	rows := "x,y" + strings.Repeat(`\n1,1`, 400)
	var refusals int
	for range 8 {
		answer := r.post("/v1/simulations", `{"config": {"init_file": "a", "controller": "flocking", "comm_range": 10}, "files": {"a": "`+rows+`"}}`)
		if answer.code == http.StatusCreated {
			answer = r.post(answer.header.Get("Location")+"/step", `{"steps": 2}`)
		}
		if answer.code != http.StatusOK {
			answer.refused(429, "with a lower num_agents")
			refusals++
		}
	}
	if used := r.host.Tenant("").Memory.Used(); refusals == 0 || refusals == 8 || used > quota+quota/8 {
		t.Errorf("%d of 8 bunched swarms were refused, and %d bytes are counted", refusals, used)
	}
}

// promising starts a request that announces a body and sends none of it.
func (c caller) promising(ctx context.Context, path string, size int64) (*http.Response, error) {
	body, sender := io.Pipe()
	context.AfterFunc(ctx, func() { _ = sender.CloseWithError(ctx.Err()) })
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, body)
	request.Header, request.ContentLength = c.header, size
	return c.client.Do(request)
}

func TestABodyThatTheWorldHasNoUseForIsRefusedUnread(t *testing.T) {
	r := start(t, Options{})
	ctx, done := context.WithCancel(t.Context())
	defer done()
	answer, err := r.promising(ctx, r.create("")+"/step", 91<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	equal(t, "91 MiB for 3 agents", answer.StatusCode, http.StatusRequestEntityTooLarge)
}

func TestAClientThatSendsBeforeItReadsSeesTheRefusal(t *testing.T) {
	r := start(t, Options{})
	request, _ := http.NewRequest(http.MethodPost, r.url+r.create("")+"/step", strings.NewReader(strings.Repeat(" ", 32<<20)))
	conn, err := net.Dial("tcp", request.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := request.Write(conn); err != nil {
		t.Fatal(err)
	}
	answer, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	equal(t, "the status", answer.StatusCode, http.StatusRequestEntityTooLarge)
}

func TestLinksCannotHoldAllTheRoomForBodies(t *testing.T) {
	r := start(t, Options{Limits: Limits{MemoryBytes: 16 << 20}})
	path := r.create(`"agents": 20000`)
	guest, transit := r.as(parse[shareLink](r.post(path+"/share", `{"role": "steer"}`)).Token), &r.host.Tenant("").Transit
	ctx, leave := context.WithCancel(t.Context())
	go guest.promising(ctx, path+"/step", 6<<20) //nolint:errcheck // It ends with an error when the client leaves.
	eventually(t, "the body was counted", func() bool { return transit.Used() == 6<<20 })
	guest.get(path+"/state").refused(429, "try again")
	guest.get(path).ok()
	actions := fmt.Sprintf(`{"actions": [%s[1]]}`, strings.Repeat("[1],", 19_999))
	equal(t, "the owner's step", r.post(path+"/step", actions).status().Metrics["x0"], 1.5)
	leave()
	eventually(t, "the room was given back", func() bool { return transit.Used() == 0 })
	guest.get(path + "/state").ok()
}

func TestSmallPartsCountAsWholeBlocks(t *testing.T) {
	r := start(t, Options{Limits: Limits{DiskBytes: 16 << 20}})
	path := r.create("")
	r.post(path+"/step", `{"steps": 10000}`).ok()
	r.post(path+"/export", `{"name": "all"}`).refused(429, "--max-disk")
	before := r.host.Tenant("").Disk.Used()
	r.post(path+"/export", `{"name": "some", "to": 9}`).ok()
	equal(t, "ten parts take ten blocks", r.host.Tenant("").Disk.Used()-before >= 10*4096, true)
}
