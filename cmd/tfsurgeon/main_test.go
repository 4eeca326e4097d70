package main

import (
	"runtime/debug"
	"testing"
)

func TestVersionFallsBackOnTheBuildInfo(t *testing.T) {
	recorded := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	for _, c := range []struct {
		linked string
		build  *debug.BuildInfo
		want   string
	}{
		{"1.2.3", recorded("v1.0.0"), "1.2.3"},
		{"", recorded("v1.0.0"), "1.0.0"},
		{"", recorded("v0.0.0-20260102030405-0123456789ab+dirty"), "0.0.0-20260102030405-0123456789ab+dirty"},
		{"", recorded("(devel)"), "dev"},
		{"", nil, "dev"},
	} {
		if got := chooseVersion(c.linked, c.build); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
