package planmatch

import "testing"

func TestANearMatchNeedsMoreThanWhatEnvironmentsShare(t *testing.T) {
	t.Parallel()
	const block = `{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "Env": "dev", "ManagedBy": "terraform"}}`
	for name, c := range map[string]struct {
		object    string
		mayUpdate []string
		want      Cause
	}{
		"it lacks a tag":               {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "Env": "dev"}}`, nil, ""},
		"an argument differs too":      {`{"cidr": "10.0.0.0/16", "size": "l", "tags": {"Name": "web", "Env": "dev"}}`, nil, ""},
		"another environment":          {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "Env": "prod"}}`, []string{"tags", "*"}, Weak},
		"each has a tag of its own":    {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "stage": "prod"}}`, []string{"tags", "*"}, Weak},
		"it has a further tag":         {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "Env": "dev", "ManagedBy": "terraform", "Team": "shop"}}`, nil, ""},
		"a tag that the user named":    {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "web", "Env": "old"}}`, []string{"tags.Env"}, ""},
		"another name":                 {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Name": "db", "Env": "dev"}}`, []string{"tags", "*"}, Absent},
		"no name, and a common tag":    {`{"cidr": "10.0.0.0/16", "size": "s", "tags": {"Env": "dev"}}`, []string{"tags"}, Weak},
		"no name, and another value":   {`{"cidr": "10.0.0.0/16", "size": "l", "tags": {"Env": "dev"}}`, []string{"*"}, Absent},
		"no name, and another network": {`{"cidr": "10.9.0.0/16", "size": "s", "tags": {}}`, []string{"tags"}, Absent},
	} {
		create := &Create{Address: "t.n", MayDiffer: true, MayUpdate: c.mayUpdate}
		object := &Object{ID: "1"}
		if decode([]byte(block), &create.Values) != nil || decode([]byte(c.object), &object.Values) != nil {
			t.Fatal(name)
		}
		if got := Match([]*Create{create}, []*Object{object})[0].Cause; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestANamelessBlockClaimsNoObjectWithTagsOfItsOwn(t *testing.T) {
	t.Parallel()
	for tags, want := range map[string]Cause{
		`{}`: "", `{"Team": "shop"}`: "", `{"Team": "shop", "Name": "mail"}`: Absent, `{"Tier": "database"}`: Absent, `{"Team": "shop", "Tier": "database"}`: Weak,
	} {
		create := &Create{Address: "t.n", MayDiffer: true, MayUpdate: []string{"*"}, Parents: map[string]string{"net": "t.net"}}
		object := &Object{ID: "1"}
		if decode([]byte(`{"net": "n-1", "tags": {"Team": "shop", "Role": "public"}}`), &create.Values) != nil ||
			decode([]byte(`{"net": "n-1", "tags": `+tags+`}`), &object.Values) != nil {
			t.Fatal(tags)
		}
		if got := Match([]*Create{create}, []*Object{object})[0].Cause; got != want {
			t.Errorf("%s: got %q, want %q", tags, got, want)
		}
	}
}
