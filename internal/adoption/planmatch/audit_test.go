package planmatch

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func interruptedSearch(run Interrupted, creates []*Create, objects ...*Object) *search {
	s := searchOf(creates, objects...)
	s.Interrupted = &run
	for _, p := range s.creates {
		p.addr, _ = statefile.ParseAddr(p.Address)
	}
	s.exclude()
	s.applyLoggedIDs()
	return s
}

func network(cidr, name string) Values {
	values := Values{"cidr": cidr}
	if name != "" {
		values["tags"] = Values{"Name": name}
	}
	return values
}

func TestLoggedIDSettlesATieAndTheOtherIsATwin(t *testing.T) {
	t.Parallel()
	s := interruptedSearch(Interrupted{IDs: map[string]string{"net.a": "2", "net.b": "unlisted"}},
		[]*Create{{Address: "net.a", Values: network("a", "a")}, {Address: "net.b", Values: network("b", "b")}, {Address: "net.c", Values: network("c", "c")}},
		&Object{ID: "1", Values: network("a", "a")}, &Object{ID: "2", Values: network("a", "a")})
	chooses(t, s, engine.Request{Address: "net.a", ID: "2"}, engine.Request{Address: "net.b", ID: "unlisted"})
	s.exclude()
	if diff := cmp.Diff(map[string][]Candidate{"net.a": {{ID: "1"}}}, s.audit(s.result(1)).Twins); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAFullSearchShowsACreateUnmade(t *testing.T) {
	t.Parallel()
	began := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	born := func(age time.Duration) Values {
		values := network("a", "a")
		values["created_at"] = began.Add(-age).Format(time.RFC3339)
		return values
	}
	for name, test := range map[string]struct {
		object          Values
		gap             string
		matched, unmade bool
	}{
		"another object":    {object: network("b", ""), unmade: true},
		"other tags":        {object: network("a", "b"), unmade: true},
		"not yet tagged":    {object: network("a", "")},
		"not listed":        {object: network("b", ""), gap: "no listing"},
		"older than lock":   {object: born(time.Hour)},
		"within clock skew": {object: born(time.Minute), matched: true},
	} {
		s := interruptedSearch(Interrupted{Since: began},
			[]*Create{{Address: "net.a", Values: network("a", "a")}, {Kind: Kind{Type: "sub"}, Address: "sub.a", Pending: []string{"net"}}},
			&Object{ID: "1", Values: test.object})
		s.gaps[Kind{}], s.creates[1].awaits = test.gap, []statefile.Addr{s.creates[0].addr}
		if err := s.choose(t.Context()); err != nil {
			t.Fatal(err)
		}
		result := s.audit(s.result(1))
		if matched := len(result.Matches) == 1; matched != test.matched {
			t.Errorf("%s: matches %v", name, result.Matches)
		}
		for _, r := range result.Remaining {
			if r.Unmade != test.unmade {
				t.Errorf("%s: %+v", name, r)
			}
		}
	}
}

func TestAValueFromAnUnknownVariableRulesNothingOut(t *testing.T) {
	t.Parallel()
	for argument, unmade := range map[string]bool{"cidr": false, "other": true} {
		unknown := func(_ statefile.Addr, name string) []tfconfig.Input {
			if name == argument {
				return []tfconfig.Input{{Variable: "range"}}
			}
			return nil
		}
		s := interruptedSearch(Interrupted{UnknownInputs: unknown},
			[]*Create{{Address: "net.a", Values: network("a", "")}}, &Object{ID: "1", Values: network("b", "")})
		if r := s.audit(s.result(1)).Remaining[0]; r.Unmade != unmade {
			t.Errorf("with a variable in %s: %+v", argument, r)
		}
	}
}

func TestAMatchByAnUnknownVariableIsAssumedIfAnotherObjectCouldBeIt(t *testing.T) {
	t.Parallel()
	unknown := func(_ statefile.Addr, name string) []tfconfig.Input {
		if name == "tags" {
			return []tfconfig.Input{{Variable: "stage"}}
		}
		return nil
	}
	for otherRange, want := range map[string]int{"a": 1, "b": 0} {
		s := interruptedSearch(Interrupted{UnknownInputs: unknown}, []*Create{{Address: "net.a", Values: network("a", "prod")}},
			&Object{ID: "1", Values: network("a", "prod")}, &Object{ID: "2", Values: network(otherRange, "staging")})
		chooses(t, s, engine.Request{Address: "net.a", ID: "1"})
		s.exclude()
		if got := s.audit(s.result(1)).Assumed["net.a"]; len(got) != want {
			t.Errorf("beside a network in range %s, the match assumes %v", otherRange, got)
		}
	}
}

func TestALoggedRandomIDKeepsItsPrefix(t *testing.T) {
	t.Parallel()
	s := interruptedSearch(Interrupted{IDs: map[string]string{"random_id.a": "AAAA"}},
		[]*Create{{Kind: Kind{Type: "random_id"}, Address: "random_id.a", Values: Values{"prefix": "app-"}}})
	chooses(t, s, engine.Request{Address: "random_id.a", ID: "app-,AAAA"})
}
