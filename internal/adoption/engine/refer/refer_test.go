package refer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/refer"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// object takes attributes as NAME=VALUE. They are computed, unless the name ends in ! (required) or ? (optional).
func object(address string, attributes ...string) *refer.Object {
	addr, _ := statefile.ParseAddr(address)
	o := &refer.Object{
		Addr: addr, Values: attr.Object{}, Schema: &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{}},
		Secret: func(_ statefile.Path, v any) bool { return v == "tok-0123456789abcdef" },
	}
	for _, attribute := range attributes {
		marked, text, _ := strings.Cut(attribute, "=")
		name := strings.TrimRight(marked, "!?")
		o.Values[name] = text
		o.Schema.Fields[name] = &schema.Node{Kind: schema.String, Computed: name == marked, Required: marked == name+"!", Optional: marked == name+"?"}
	}
	return o
}

// linked gives text with each link in braces.
func linked(x *refer.Index, from *refer.Object, keys, text string) string {
	steps := strings.Split(keys, ".")
	links := x.Links(from, attr.Top(steps[0]), steps[1:], text, func(*refer.Object) bool { return true })
	out, done := "", 0
	for _, link := range links {
		out, done = out+text[done:link.Start]+"{"+link.Expression()+"}", link.End
	}
	return out + text[done:]
}

func TestLinks(t *testing.T) {
	from := object("x_app_server.a", "id=srv-0a1b2c3d")
	x := refer.NewIndex([]*refer.Object{
		from,
		object(`module.m.x_net.a["eu"]`, "id=net-0a1b2c3d", "owner_id=123456789012"),
		object("x_lb.a", "id=lb-0a1b2c3d", "net_id=net-ffffffff", "private_ip=10.20.0.14", "dns_name=a.eu.lb.test"),
		object("x_store_bucket.a", "id=web", "bucket?=web", "arn=arn:x:store:::web"),
		object("x_store_bucket_policy.a", "id=web", "bucket!=web"),
		object("x_store_bucket_policy.b", "id=logs", "bucket!=logs"),
		object("x_iam_role.a", "id=web", "name?=web", "arn=arn:x:iam::1:role/web"),
		object("x_security_group.a", "id=sg-0a1b2c3d", "name?=web"),
		object("x_iam_role.twin1", "id=twin", "name?=twin"),
		object("x_iam_role.twin2", "id=twin", "name?=twin"),
		object("x_key_pair.a", "id=ops", "key_name?=ops"),
		object("x_regional_setting.a", "id=us-east-1"),
		object("x_token.a", "id=tok-0123456789abcdef"),
	}, nil)
	for _, c := range [][3]string{
		{"net_id", "net-0a1b2c3d", `{x_net.a["eu"].id}`},
		{"bucket", "web", "{x_store_bucket.a.bucket}"},
		{"roles", "web", "{x_iam_role.a.name}"},
		{"security_groups", "web", "{x_security_group.a.name}"},
		{"key_name", "ops", "{x_key_pair.a.key_name}"},
		{"env.ROLE_NAME", "web", "{x_iam_role.a.name}"},
		{"policy.Resource", "arn:x:store:::web/*", "{x_store_bucket.a.arn}/*"},
		{"script", "curl https://a.eu.lb.test/up sg-0a1b2c3d.", "curl https://{x_lb.a.dns_name}/up {x_security_group.a.id}."},

		// These stay literal.
		{"tags.Name", "web"}, {"tags.RoleName", "web"}, {"env.Role", "web"}, {"name", "web"}, {"description", "web"},
		{"group", "web"}, {"role", "twin"}, {"bucket", "logs"}, {"net_id", "net-ffffffff"}, {"owner_id", "123456789012"},
		{"private_ip", "10.20.0.14"}, {"region", "us-east-1"}, {"self", "srv-0a1b2c3d"}, {"note", "tok-0123456789abcdef"},
		{"policy", "arn:x:store:::web-logs/* arn:x:store:::web.site arn:x:store:::web* arn:x:iam::1:role/web/admin"},
		{"script", "subnet-0a1b2c3d $net-0a1b2c3d net-0a1b2c3d4"},
	} {
		want := c[2]
		if want == "" {
			want = c[1]
		}
		if got := linked(x, from, c[0], c[1]); got != want {
			t.Errorf("%s = %q: got %q, want %q", c[0], c[1], got, want)
		}
	}
}

func TestNamesStayWithinTheirProviderAndRegion(t *testing.T) {
	role := object("x_iam_role.a", "id=web", "name?=web", "region?=eu")
	otherRegion, otherAccount := object("x_app.a", "region?=us"), object("x_app.b", "region?=eu")
	otherAccount.Provider = "x.other"
	x := refer.NewIndex([]*refer.Object{role, otherRegion, otherAccount}, nil)
	for _, from := range []*refer.Object{otherRegion, otherAccount} {
		if got := linked(x, from, "role", "web"); got != "web" {
			t.Errorf("%s: got %s", from.Addr, got)
		}
	}
}

func TestAnEqualNameOfAnotherTypeIsNoReference(t *testing.T) {
	types := []string{"aws_db_subnet_group", "aws_elasticache_subnet_group", "aws_s3_bucket", "aws_lightsail_bucket", "aws_kms_key"}
	for _, c := range []struct {
		from, argument, owner, attribute string
		refers                           bool
	}{
		{"aws_launch_template", "iam_instance_profile.name", "aws_iam_instance_profile", "name", true},
		{"aws_launch_template", "iam_instance_profile.name", "aws_iam_role", "name", false},
		{"aws_autoscaling_group", "launch_template.name", "aws_launch_template", "name", true},
		{"aws_dynamodb_table", "attribute.name", "aws_iam_role", "name", false},
		{"aws_wafv2_web_acl", "rule.name", "aws_wafv2_rule", "name", false},
		{"aws_db_instance", "db_subnet_group_name", "aws_db_subnet_group", "name", true},
		{"aws_db_instance", "parameter_group_name", "aws_db_parameter_group", "name", true},
		{"aws_db_instance", "parameter_group_name", "aws_db_subnet_group", "name", false},
		{"aws_elasticache_cluster", "subnet_group_name", "aws_elasticache_subnet_group", "name", true},
		{"aws_elasticache_cluster", "subnet_group_name", "aws_db_subnet_group", "name", false},
		{"aws_s3_bucket_logging", "target_bucket", "aws_s3_bucket", "bucket", true},
		{"aws_lb", "access_logs.bucket", "aws_s3_bucket", "bucket", true},
		{"aws_lightsail_bucket_access_key", "bucket_name", "aws_s3_bucket", "bucket", false},
		{"aws_ecs_service", "cluster", "aws_ecs_cluster", "name", true},
		{"aws_rds_cluster", "cluster_identifier", "aws_rds_global_cluster", "name", false},
		{"aws_instance", "key_name", "aws_key_pair", "key_name", true},
		{"aws_api_gateway_base_path_mapping", "domain_name", "aws_api_gateway_domain_name", "domain_name", true},
		{"aws_acm_certificate", "domain_name", "aws_api_gateway_domain_name", "domain_name", false},
	} {
		from := object(c.from + ".a")
		path, node := statefile.Path{}, from.Schema
		for step := range strings.SplitSeq(c.argument, ".") {
			child := &schema.Node{Kind: schema.Object, Fields: map[string]*schema.Node{}, Optional: true}
			node.Fields[step] = child
			node = child
			path = attr.Member(path, step)
		}
		node.Kind = schema.String
		x := refer.NewIndex([]*refer.Object{from, object(c.owner+".a", "id=app", c.attribute+"?=app")}, types)
		links := x.Links(from, path, nil, "app", func(*refer.Object) bool { return true })
		if refers := len(links) > 0; refers != c.refers {
			t.Errorf("%s of %s refers to %s: got %v, want %v", c.argument, c.from, c.owner, refers, c.refers)
		}
	}
}

func ring(size int) (made int) {
	objects := make([]*refer.Object, size)
	for i := range objects {
		objects[i] = object(fmt.Sprintf("x_group.g%d", i), fmt.Sprintf("id=sg-%08x", i))
	}
	x := refer.NewIndex(objects, nil)
	for i, o := range objects {
		made += strings.Count(linked(x, o, "peer", fmt.Sprintf("sg-%08x", (i+1)%size)), "{")
	}
	return made
}

func TestARingLosesOneLink(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		if made := ring(size); made != size-1 {
			t.Errorf("a ring of %d has %d links", size, made)
		}
	}
}

func BenchmarkThousandObjects(b *testing.B) {
	for b.Loop() {
		ring(1000)
	}
}
