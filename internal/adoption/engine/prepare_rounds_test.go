package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
)

func TestPlansDoNotGrowWithTheBatch(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	eachTool(t, func(t *testing.T, tool string) {
		m := newModule(t, tool, map[string]string{
			"main.tf":       useRandom + "module \"child\" {\n  source = \"./child\"\n}\n",
			"child/main.tf": useRandom,
		})
		var requests []engine.Request
		for i := range 8 {
			requests = append(requests,
				request(fmt.Sprintf("random_integer.good%d", i), fmt.Sprintf("%d,1,100", 10+i)),
				request(fmt.Sprintf("module.child.random_integer.good%d", i), fmt.Sprintf("%d,1,100", 20+i)),
				request(fmt.Sprintf("random_integer.bad%d", i), "malformed"))
		}
		var last engine.Round
		proposal := m.prepare(engine.Options{Progress: func(round engine.Round) { last = round }}, requests...)
		for _, o := range proposal.Objects {
			if (o.Err != nil) != strings.Contains(o.Address, "bad") {
				t.Errorf("%s: %v", o.Address, o.Err)
			}
		}
		if want := (engine.Round{Step: "correct", Number: 1, Unsettled: 16, Failed: 8}); m.plans != 2 || last != want {
			t.Errorf("%d plans, and last %+v", m.plans, last)
		}
		lacks(t, fmt.Sprintf("%s %s", proposal.State, proposal.Files[0].Content), "bad", "tfsurgeon_adopt")
		m.store(proposal)
		m.MustRun("plan", "-detailed-exitcode", "-no-color")
	})
}

func TestRecognisesWhatItAdoptedBefore(t *testing.T) {
	if ranInParallel(t) {
		return
	}
	m := newModule(t, "terraform", map[string]string{"main.tf": useRandom})
	// A random_integer stores only the first part of its import ID.
	requests := []engine.Request{request("random_integer.a", "5,1,9"), request("random_id.b", "AAAA"), {Type: "random_integer", ID: "6,1,9"}}
	first := m.adopt(defaults, requests...)

	again := m.prepare(defaults, append(requests, request("random_integer.a", "7,1,9"))...)
	for i, o := range again.Objects[:3] {
		if !errors.Is(o.Err, engine.ErrAdopted) || o.Address != first.Objects[i].Address {
			t.Errorf("%s, which was %s: %v", o.Address, first.Objects[i].Address, o.Err)
		}
	}
	if err := again.Objects[3].Err; err == nil || errors.Is(err, engine.ErrAdopted) || again.State != nil || len(again.Files) > 0 || m.plans != 1 {
		t.Errorf("%d plans gave %+v", m.plans, again)
	}
	if o := m.refuse(defaults, request("random_integer.a", "7,1,9"), engine.ErrManaged, "choose another"); errors.Is(o.Err, engine.ErrAdopted) {
		t.Errorf("another object passed for the one at the address: %v", o.Err)
	}
}
