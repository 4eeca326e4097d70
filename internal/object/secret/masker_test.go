package secret

import (
	"slices"
	"testing"
)

func TestHolders(t *testing.T) {
	o := stateWith(t, "t", `{"name":"n","password":"","pin":"","tags":{"a_token":"x1","b_token":"x2"},"url":"pg://u:p@h"}`, `[{"type":"get_attr","value":"pin"}]`).Objects()[0]
	if got := (Policy{}).For(o).Holders(); !slices.Equal(got, []string{"tags", "url"}) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkFor(b *testing.B) {
	o := stateWith(b, "aws_instance", `{"ami":"ami-0abc","arn":"arn:aws:ec2:us-east-1:123456789012:instance/i-1","id":"i-1","instance_type":"t3.micro",
		"metadata_options":[{"http_endpoint":"enabled","http_tokens":"required"}],"private_ip":"10.0.0.1","region":"us-east-1",
		"root_block_device":[{"encrypted":true,"iops":3000,"volume_id":"vol-1","volume_size":20,"volume_type":"gp3"}],"subnet_id":"subnet-1",
		"tags":{"Environment":"prod","Name":"web"},"tags_all":{"Environment":"prod","Name":"web"},"vpc_security_group_ids":["sg-1","sg-2"]}`, "").Objects()[0]
	for b.Loop() {
		Policy{}.For(o).Attributes()
	}
}
