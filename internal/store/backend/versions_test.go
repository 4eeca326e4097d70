package backend

import (
	"errors"
	"strings"
	"testing"
)

func TestFindVersion(t *testing.T) {
	versions := []Version{{ID: "abc"}, {ID: "ab"}, {ID: "xyz"}}
	for prefix, want := range map[string]int{"ab": 1, "abc": 0, "x": 2} {
		if got, err := FindVersion(versions, prefix); got != want || err != nil {
			t.Errorf("%s: got %d, %v", prefix, got, err)
		}
	}
	_, err := FindVersion(versions, "a")
	if err == nil || strings.Count(err.Error(), "version:ab") != 2 {
		t.Errorf("want both candidates, got %v", err)
	}
	if _, err := FindVersion(versions, "q"); !errors.Is(err, ErrNoVersion) {
		t.Error(err)
	}
}
