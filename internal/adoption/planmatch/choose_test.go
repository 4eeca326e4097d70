package planmatch

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func searchOf(creates []*Create, objects ...*Object) *search {
	s := newSearch(nil, Request{State: statefile.New(), Others: &cloudlist.Managed{}})
	for _, c := range creates {
		p := &planned{Create: c, listable: true}
		s.creates, s.byAddress[c.Address] = append(s.creates, p), p
	}
	for _, o := range objects {
		s.objects = append(s.objects, found{o, cloudlist.Object{Type: o.Type, ID: o.ID}, o.fingerprint()})
	}
	return s
}

func chooses(t *testing.T, s *search, want ...engine.Request) {
	t.Helper()
	if err := s.choose(t.Context()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, s.requests()); diff != "" {
		t.Error(diff)
	}
}

const twin = `{"tags":{"Name":"twin"}}`

func TestAPersonIsNeverOfferedATakenObject(t *testing.T) {
	t.Parallel()
	s := searchOf([]*Create{create("a", twin), create("b", twin), create("c", twin)}, object("1", twin), object("2", twin))
	chooses(t, s)
	var offers []string
	answers := map[string]int{"a": -1, "b": 1, "c": 0}
	s.Ask = func(_ context.Context, r Remainder) (int, error) {
		offer := r.Address
		for _, c := range r.Candidates {
			offer += " " + c.ID
		}
		offers = append(offers, offer)
		return answers[r.Address], nil
	}
	chooses(t, s, engine.Request{Address: "b", ID: "2"}, engine.Request{Address: "c", ID: "1"})
	if diff := cmp.Diff([]string{"a 1 2", "b 1 2", "c 1"}, offers); diff != "" {
		t.Error(diff)
	}
}

func TestADeclinedObjectDoesNotWinByElimination(t *testing.T) {
	t.Parallel()
	s := searchOf([]*Create{create("a", twin), create("b", twin)}, object("1", twin), object("2", twin))
	s.Ask = func(_ context.Context, r Remainder) (int, error) { return map[string]int{"a": -1}[r.Address], nil }
	for range 2 {
		chooses(t, s, engine.Request{Address: "b", ID: "1"})
	}
	if left := s.result(1).Remaining; len(left) != 1 || !left[0].NeedsPerson() {
		t.Errorf("got %+v", left)
	}
}

func TestAnIncompleteListingProvesOnlyNames(t *testing.T) {
	t.Parallel()
	s := searchOf([]*Create{create("a", twin), create("b", `{"name":"x"}`), create("c", `{"name":"y"}`)}, object("1", twin), object("x", `{"name":"x"}`))
	s.gaps[Kind{Type: "thing"}] = "the listing was cut short"
	chooses(t, s, engine.Request{Address: "b", ID: "x"})
	if left := s.result(1).Remaining; fmt.Sprint(left[0].Cause, " ", left[1].Cause) != "weak unseen" {
		t.Errorf("got %+v", left)
	}
}

func TestARefusedMatchIsTriedAgainOnceMoreIsKnown(t *testing.T) {
	t.Parallel()
	s := searchOf([]*Create{create("child", `{"name":"x"}`), create("other", `{"name":"y"}`), create("parent", twin)},
		object("x", `{"name":"x","net":"1"}`), object("y", `{"name":"y"}`), object("1", twin))
	parent, child := engine.Request{Address: "parent", ID: "1"}, engine.Request{Address: "child", ID: "x"}
	chooses(t, s, child, engine.Request{Address: "other", ID: "y"}, parent)
	s.paired["child"].refusal, s.paired["other"].refusal = &engine.Object{}, &engine.Object{}
	s.byAddress["child"].Create = create("child", `{"name":"x","net":"1"}`)
	s.reconsider()
	s.exclude()
	chooses(t, s, parent, child)
}

func TestAFailedListIsToldFromATypeWithoutOne(t *testing.T) {
	t.Parallel()
	failed, unlistable := Kind{Type: "queue"}, Kind{Type: "attachment"}
	s := searchOf([]*Create{{Kind: unlistable, Address: "attachment.a"}, {Kind: failed, Address: "queue.a"}})
	s.gaps[unlistable] = "no list"
	s.gaps[failed] = "access denied"
	s.failed[failed] = true
	remaining := s.result(0).Remaining
	if remaining[0].ListFailed || !remaining[1].ListFailed {
		t.Errorf("%+v", remaining)
	}
}
