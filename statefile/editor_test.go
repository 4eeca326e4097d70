package statefile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func contains(t *testing.T, state *statefile.State, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text := compact(t, state.Text()); !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestDependenciesAndChecksFollowMoves(t *testing.T) {
	e := editor(t, fixture(t, "states/tofu.tfstate"))
	must(t, e.Move(moves(`aws_vpc.main["eu"]`, `aws_vpc.eu`, `module.net["x"].aws_subnet.a`, `module.lan.aws_subnet.a`, "aws_instance.web[1]", `aws_instance.db["a"]`)...))
	state := result(t, e)
	equal(t, state.Object(ref("aws_instance.web[0]")).Dependencies(), []string{"aws_vpc.eu", "aws_vpc.main", "module.lan.aws_subnet.a", "module.net.aws_subnet.a"})
	contains(t, state,
		`"name":"eu","instances":[{"provider":`, `"note":"unknown field"`, `{"index_key":"a","status":"tainted"`,
		`"config_addr":"aws_instance.web","status":"pass","objects":[{"object_addr":"aws_instance.web[0]","status":"pass"}]`,
		`"config_addr":"aws_instance.db","status":"pass","objects":[{"object_addr":"aws_instance.db[\"a\"]","status":"pass"}]`,
		`"config_addr":"module.lan.var.cidr","status":"pass","objects":[{"object_addr":"module.lan.var.cidr"`)
}

func TestDependenciesGoWithTheLastObject(t *testing.T) {
	e := editor(t, fixture(t, "states/tofu.tfstate"))
	for _, gone := range []string{`aws_vpc.main["eu"]`, `aws_vpc.main["us"]`, `module.net["x"].aws_subnet.a`} {
		must(t, e.Remove(ref(gone)))
	}
	state := result(t, e)
	equal(t, state.Object(ref("aws_instance.web[0]")).Dependencies(), []string{"module.net.aws_subnet.a"})
	equal(t, strings.Contains(string(state.Object(ref("aws_instance.web[1]")).JSON()), "dependencies"), false)
}

func TestOpenTofusDependsOnFollowsInstances(t *testing.T) {
	const provider = `"mode":"managed","type":"t","provider":"provider[\"registry.opentofu.org/a/t\"]"`
	state := parse(t, []byte(`{"version":4,"terraform_version":"1.13.0","serial":1,"lineage":"l","resources":[
		{`+provider+`,"name":"a","instances":[{"index_key":0,"attributes":{}},{"index_key":1,"attributes":{}}]},
		{`+provider+`,"module":"module.m","name":"b","instances":[{"attributes":{}}]},
		{`+provider+`,"module":"module.m","name":"c","instances":[{"attributes":{},"depends_on":["module.m.t.b","t.a[0]","t.a[1]"]}]}]}`))
	equal(t, state.Object(ref("module.m.t.c")).Dependencies(), []string{"module.m.t.b", "t.a"})
	for want, pairs := range map[string][]string{
		`["module.m.t.b","t.a[0]","t.a[2]"]`: {"t.a[1]", "t.a[2]"},
		`["module.m.t.d","t.a[0]","t.a[1]"]`: {"module.m.t.b", "module.m.t.d"},
		`["module.m.t.b","t.a[0]","t.a[1]"]`: {"module.m.t.c", "t.c"},
	} {
		e := editor(t, state.Bytes())
		must(t, e.Move(moves(pairs...)...))
		contains(t, result(t, e), `"depends_on":`+want)
	}
	e := editor(t, state.Bytes())
	must(t, e.Remove(ref("t.a[0]")))
	contains(t, result(t, e), `"depends_on":["module.m.t.b","t.a[1]"]`)
}

func TestGatheringResourcesMakesNoCycle(t *testing.T) {
	resource := func(name, dependencies string) string {
		return `{"mode":"managed","type":"t","name":"` + name + `","each":"map","provider":"p","instances":[{"index_key":"k","dependencies":[` + dependencies + `]}]}`
	}
	e := editor(t, []byte(`{"version":4,"resources":[`+resource("a", `"t.b","t.c"`)+","+resource("b", `"t.c"`)+","+resource("c", "")+`]}`))
	must(t, e.Move(moves(`t.a["k"]`, "t.x[0]", `t.c["k"]`, "t.x[1]")...))
	state := result(t, e)
	equal(t, state.Object(ref(`t.b["k"]`)).Dependencies(), []string{"t.x"})
	equal(t, state.Object(ref("t.x[0]")).Dependencies(), nil)
	contains(t, state, `"name":"x","provider"`, `"name":"b","each":"map"`)
}

func TestRefusedMovesChangeNothing(t *testing.T) {
	for says, batch := range map[string][]statefile.Move{
		"already in the state": moves("aws_instance.web[0]", "aws_instance.web[1]"),
		"would both become":    moves("aws_instance.web[0]", "aws_instance.a", "aws_instance.web[1]", "aws_instance.a"),
		"moved twice":          moves("aws_instance.web[0]", "aws_instance.a", "aws_instance.web[0]", "aws_instance.b"),
		"types differ":         moves("aws_instance.web[1]", "aws_instance.ok", "aws_instance.web[0]", "aws_vpc.a"),
		"data source":          moves("aws_instance.web[0]", "data.aws_instance.a"),
		"not in the state":     moves("aws_instance.nope", "aws_instance.a"),
		"no string keys":       moves("aws_instance.web[0]", `aws_instance.web["a"]`),
	} {
		e := editor(t, fixture(t, "states/v1.tfstate"))
		wantError(t, e.Move(batch...), says)
		equal(t, e.Changed(), false)
	}
}

func TestOneResourceHasOneProvider(t *testing.T) {
	e := editor(t, fixture(t, "states/tofu.tfstate"))
	e.RebindProviders(func(addr statefile.Addr, provider string) string {
		if addr == ref("aws_instance.web[1]").Addr {
			return provider + ".west"
		}
		return provider
	})
	_, err := e.Bytes()
	wantError(t, err, "share a resource but not a provider")

	e.RebindProviders(func(statefile.Addr, string) string { return `provider["example.com/a/aws"]` })
	contains(t, result(t, e), `"name":"main","provider":"provider[\"example.com/a/aws\"]","instances":[{"index_key":"eu","schema_version"`)
}

func TestDuplicatesAreReadButNotEdited(t *testing.T) {
	_, err := parse(t, fixture(t, "damaged/dup-index-key.tfstate")).Edit()
	wantError(t, err, "stored twice")

	split := fixture(t, "damaged/dup-resource-disjoint-keys.tfstate")
	e := editor(t, split)
	for _, o := range e.Select(statefile.Addr{}) {
		must(t, e.SetTainted(o.Ref(), true))
	}
	equal(t, len(result(t, e).Objects()), len(parse(t, split).Objects()))
}

func TestLegacyEdits(t *testing.T) {
	e := editor(t, fixture(t, "states/v1.tfstate"))
	must(t, e.Move(moves("module.net.aws_vpc.main", "module.lan.aws_vpc.main", "aws_security_group.web", "aws_security_group.www[0]")...))
	must(t, e.Remove(ref("aws_instance.web[0]")))
	must(t, e.Move(moves("aws_instance.web[0]@00000001", "aws_instance.web[0]")...))
	must(t, e.SetTainted(ref("aws_instance.old"), false))
	must(t, e.SetTainted(ref("aws_instance.web[1]"), true))
	state := result(t, e)
	equal(t, state.Version(), 1)
	equal(t, inventory(state.Objects()), []string{
		"aws_instance.old i-t1", "aws_instance.old@00000001 i-t2!", "aws_instance.web[0] i-d", "aws_instance.web[1] i-1!",
		"aws_security_group.www[0] sg-1", "module.lan.aws_vpc.main vpc-1",
	})
	contains(t, state, `"depends_on":["aws_security_group.www","module.lan"]`, `"path":["root","lan"],"outputs":{"vpc":"vpc-1"}`, `"aws_security_group.www.0"`)
	equal(t, strings.Contains(string(state.Text()), `"net"`), false)
}

func TestFlatmapEditsKeepSizesAndHashes(t *testing.T) {
	group, web := ref("aws_security_group.web"), ref("aws_instance.web[0]")
	e := editor(t, fixture(t, "states/v1.tfstate"))
	must(t, e.UnsetAttribute(group, path("ingress[0]")))
	must(t, e.SetAttribute(group, path("ingress[0].cidr_blocks[0]"), []byte(`"10.0.0.0/8"`)))
	must(t, e.SetAttribute(group, path("ingress[1]"), []byte(`{"from_port":443,"self":true}`)))
	must(t, e.UnsetAttribute(web, path("tags.kubernetes.io/role")))
	must(t, e.SetAttribute(web, path("id"), []byte(`"i-9"`)))
	contains(t, result(t, e),
		`{"id":"sg-1","ingress.#":"2","ingress.2541437006.cidr_blocks.#":"1","ingress.2541437006.cidr_blocks.0":"10.0.0.0/8","ingress.2541437006.from_port":"22","ingress.2541437007.from_port":"443","ingress.2541437007.self":"true"}`,
		`{"id":"i-9","attributes":{"id":"i-9","tags.#":"1","tags.Name":"web"}`)
}

func TestLeftoverSizeGoesOnlyWithItsMap(t *testing.T) {
	e := editor(t, []byte(`{"version":3,"modules":[{"path":["root"],"resources":{"t.n":{"type":"t",
		"primary":{"id":"x","attributes":{"id":"x","m.#":"1","m.%":"1","m.k":"v"}}}}}]}`))
	must(t, e.SetAttribute(ref("t.n"), path("m.k"), []byte(`"w"`)))
	contains(t, result(t, e), `"attributes":{"id":"x","m.#":"1","m.%":"1","m.k":"w"}`)
	must(t, e.UnsetAttribute(ref("t.n"), path("m")))
	contains(t, result(t, e), `"attributes":{"id":"x"}`)
}

func TestTypedEditsTakeKeysAsText(t *testing.T) {
	web := ref("aws_instance.web[1]")
	e := editor(t, fixture(t, "states/tofu.tfstate"))
	for _, key := range []string{"a.b", "3", "#", "*", ":x", "<", "", "-1", "@this", `\`} {
		must(t, e.SetAttribute(web, path("tags"), []byte("null")))
		at := statefile.Path{statefile.StringKey("tags"), statefile.StringKey(key)}
		must(t, e.SetAttribute(web, at, []byte(`1e400`)))
		value, _ := result(t, e).Object(web).Attribute(at)
		equal(t, string(value), "1e400")
	}
	must(t, e.SetAttribute(web, path("tags"), []byte(`{"z":"<", "a":[1]}`)))
	contains(t, result(t, e), `"tags":{"a":[1],"z":"\u003c"}`)
	wantError(t, e.SetAttribute(web, path("id.x"), []byte("1")), "id is a string")
	wantError(t, e.SetAttribute(web, path("tags.a[2]"), []byte("1")), "next free position of tags.a is 1")
	wantError(t, e.SetAttribute(web, path("id"), []byte("i-2")), "not JSON")
	wantError(t, e.SetField(web, path("index_key"), []byte("5")), "move it instead")
	equal(t, errors.Is(e.UnsetAttribute(web, path("nope")), statefile.ErrNotFound), true)
}

func TestAddRespellsForTheVersion(t *testing.T) {
	v3 := parse(t, []byte(`{"version":3,"modules":[{"path":["root"],"resources":{"t.n":{"type":"t","depends_on":[],
		"primary":{"id":"x","attributes":{"id":"x","m.%":"1","m.k":"v"},"meta":{"schema_version":"2","t":{"a":1}},"tainted":false},"deposed":[],"provider":"provider.t"}}}]}`))
	e := editor(t, fixture(t, "states/v1.tfstate"))
	must(t, e.Add(ref("module.new.t.n[1]"), v3.Objects()[0]))
	contains(t, result(t, e), `"t.n.1":{"type":"t","depends_on":[],"primary":{"id":"x","attributes":{"id":"x","m.#":"1","m.k":"v"},"meta":{"schema_version":"2"}}`)

	v4, err := statefile.New().Edit()
	must(t, err)
	wantError(t, v4.Add(ref("t.n"), v3.Objects()[0]), "upgrade")
}

func TestHeaderAndOutputs(t *testing.T) {
	e := editor(t, []byte(`{"version":4,"outputs":{"b":{"value":1,"type":"number"}}}`))
	e.SetSerial(2)
	e.SetLineage("l")
	must(t, e.SetOutput(statefile.Output{Name: "a", Value: []byte(`"x"`), Type: []byte(`"string"`), Sensitive: true}))
	must(t, e.RemoveOutput("b"))
	equal(t, string(result(t, e).Bytes()), `{"version":4,"serial":2,"lineage":"l","outputs":{"a":{"value":"x","type":"string","sensitive":true}}}`)
}
