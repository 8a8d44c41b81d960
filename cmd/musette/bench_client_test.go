package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools/toolstest"
)

// everyday is a call of the mix.
type everyday struct{ name, tool, arguments string }

func everydayMix(today fitness.Date) []everyday {
	return []everyday{
		{"coverage", "get_data_coverage", `{}`},
		{"activities", "list_activities", `{"limit":10}`},
		{"readiness", "get_readiness", `{}`},
		{"load", "get_training_load", `{}`},
		{"sleep", "get_sleep", fmt.Sprintf(`{"from":"%s"}`, today-6)},
	}
}

// exchange is a request, and how its reply must start.
type exchange struct {
	request string
	reply   []byte
}

// target is a server and what to ask of it.
type target struct {
	url       string
	keys      []string
	exchanges []exchange
}

// targetOf takes the first key's replies for the right ones, as far as they stay the same.
func targetOf(i install, keys []string, calls ...everyday) target {
	t, agent := target{url: i.url + "/mcp", keys: keys}, toolstest.Agent{T: i.TB, URL: i.url + "/mcp", Key: keys[0]}
	for _, call := range calls {
		request := toolstest.Request(call.tool, call.arguments)
		reply, _, _ := strings.Cut(agent.Post(request).Body, `\"used\":`)
		if !strings.Contains(reply, `"result"`) || strings.Contains(reply, `"isError"`) {
			i.Fatalf("%s: %s", call.tool, reply)
		}
		t.exchanges = append(t.exchanges, exchange{request, []byte(reply)})
	}
	return t
}

// mix checks the club's answers against the athlete's true ones, and returns it as a target.
func (c *club) mix() target {
	life, err := athlete.New(benchInstant(), c.years)
	c.must(err)
	truth, calls := life.Answers(benchInstant()), everydayMix(life.Today)
	agent, got := toolstest.Agent{T: c.TB, URL: c.url + "/mcp", Key: c.keys[len(c.keys)-1]}, map[string]toolstest.Object{}
	for _, call := range calls {
		if got[call.name] = agent.Call(call.tool, call.arguments).Object; got[call.name]["attention"] != nil {
			c.Fatalf("%s: %v", call.tool, got[call.name]["attention"])
		}
	}
	near := func(what string, got any, want float64) {
		if number, _ := got.(float64); math.Abs(number-want) > 0.5 {
			c.Fatalf("%s is %v, want %v", what, got, want)
		}
	}
	near("the number of connections", float64(len(toolstest.Rows(got["coverage"]["connections"]))), 4)
	near("the number of activities", toolstest.Rows(got["coverage"]["coverage"])[0]["count"], got["activities"]["total"].(float64))
	near("the length of the list", float64(len(toolstest.Rows(got["activities"]))), 10)
	near("the days of load", float64(len(toolstest.Rows(got["load"]))), 30)
	near("yesterday's fitness", got["readiness"]["load"].(toolstest.Object)["ctl"], toolstest.Rows(got["load"])[28]["ctl"].(float64))
	near("last night", got["readiness"]["sleep"].(toolstest.Object)["value"], truth.AsleepMin(truth.Last(1)))
	near("the number of nights", got["sleep"]["nights"], 7)
	near("the first night", toolstest.Rows(got["sleep"])[0]["asleep_min"], truth.AsleepMin(athlete.Days{From: life.Today - 6, To: life.Today - 6}))
	return targetOf(c.install, c.keys, calls...)
}

// only narrows the target to one of its calls.
func (t target) only(call int) target {
	t.exchanges = t.exchanges[call : call+1]
	return t
}

// traffic is how hard a server is called. Each connection makes the calls in turn,
// each for a random member, and pauses after each reply.
type traffic struct {
	connections int
	pause       time.Duration
}

func flatOut() traffic { return traffic{connections: 32} }

// latencies are the times of calls.
type latencies []time.Duration

func (l latencies) percentile(p int) time.Duration {
	slices.Sort(l)
	return l[len(l)*p/100]
}

// until calls the target until done is closed. Any reply but the right one fails the benchmark.
func (f traffic) until(b *testing.B, t target, done <-chan struct{}) latencies {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: f.connections}}
	defer client.CloseIdleConnections()
	each := make([]latencies, f.connections)
	var all sync.WaitGroup
	for n := range each {
		all.Go(func() {
			var reply bytes.Buffer
			for turn := n; ; turn++ {
				start := time.Now()
				if err := t.call(client, t.exchanges[turn%len(t.exchanges)], &reply); err != nil {
					b.Error(err)
					return
				}
				each[n] = append(each[n], time.Since(start))
				select {
				case <-done:
					return
				default:
					time.Sleep(f.pause)
				}
			}
		})
	}
	if all.Wait(); b.Failed() {
		b.FailNow()
	}
	return slices.Concat(each...)
}

func (f traffic) during(b *testing.B, t target, length time.Duration) latencies {
	done := make(chan struct{})
	time.AfterFunc(length, func() { close(done) })
	return f.until(b, t, done)
}

func (t target) call(client *http.Client, e exchange, reply *bytes.Buffer) error {
	request, err := http.NewRequest(http.MethodPost, t.url, strings.NewReader(e.request))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + t.keys[rand.IntN(len(t.keys))]}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-11-25"},
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply.Reset()
	if _, err := reply.ReadFrom(response.Body); err != nil || response.StatusCode != http.StatusOK || !bytes.HasPrefix(reply.Bytes(), e.reply) {
		return fmt.Errorf("%s gives %s: %s (error: %w)", e.request, response.Status, reply, err)
	}
	return nil
}

// meter adds up the calls of a target over turns that alternate with another's,
// so that a slow moment of the machine falls on both.
type meter struct {
	target
	calls int
	took  time.Duration
}

func (m *meter) turn(b *testing.B, length time.Duration) {
	m.took += timed(func() { m.calls += len(flatOut().during(b, m.target, length)) })
}

func (m *meter) perSecond() float64 { return float64(m.calls) / m.took.Seconds() }
