package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// harmlessEdit changes one argument of a generated block. One with only an address stands for a type with nothing harmless to change.
type harmlessEdit struct {
	address  string
	argument string // as it goes into an override file
	field    string // matches the paths, in the API's own description, that are then meant to change
}

// describer returns what each object's own API says of it, by address.
type describer func() map[string]any

// bookkeeping matches the fields that an API changes by itself, or with every write.
var bookkeeping = regexp.MustCompile(`(?i)(LastModified\w*|LastChangedDate|LatestRestorableTime|Timestamp|UpdateDate|CreateTime|RevisionId|\.Version|VersionNumber|resourceVersion|\.generation|managedFields.*)$`)

// wantSafeToEdit makes all the edits in one apply, and wants no object to change in any other way.
func (p adoptee) wantSafeToEdit(describe describer, edits []harmlessEdit) {
	p.t.Helper()
	var overrides strings.Builder
	meant := map[string]*regexp.Regexp{}
	editedTypes := map[string]bool{}
	for _, edit := range edits {
		resourceType, name, _ := strings.Cut(edit.address, ".")
		editedTypes[resourceType] = true
		if edit.argument != "" {
			fmt.Fprintf(&overrides, "resource %q %q {\n%s\n}\n", resourceType, name, edit.argument)
		}
		if edit.field != "" {
			meant[edit.address] = regexp.MustCompile(edit.field)
		}
	}
	for _, stored := range p.state().Objects() {
		if !editedTypes[stored.Addr().Type] {
			p.t.Errorf("no edit covers the type of %s", stored.Addr())
		}
	}

	before := describe()
	p.Write("edits_override.tf", overrides.String())
	p.says(p.MustRun("apply", "-auto-approve", "-no-color"), "0 added", "0 destroyed")
	after := describe()

	for _, address := range slices.Sorted(maps.Keys(before)) {
		was := leavesOf(before[address])
		now := leavesOf(after[address])
		paths := maps.Clone(was)
		maps.Copy(paths, now)
		edited := false
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			switch {
			case was[path] == now[path]:
			case meant[address] != nil && meant[address].MatchString(path):
				edited = true
			case !bookkeeping.MatchString(path):
				p.t.Errorf("%s: %s went from %q to %q", address, path, was[path], now[path])
			}
		}
		if meant[address] != nil && !edited {
			p.t.Errorf("%s: the edit did not reach the object", address)
		}
	}
}

// leavesOf flattens decoded JSON. It leaves out what is empty, which APIs give and omit at will.
func leavesOf(document any) map[string]string {
	leaves := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case nil:
		case map[string]any:
			for key, item := range v {
				walk(path+"."+key, item)
			}
		case []any:
			for i, item := range v {
				walk(fmt.Sprintf("%s.%d", path, i), item)
			}
		default:
			leaves[path] = fmt.Sprint(v)
		}
	}
	walk("", document)
	return leaves
}

func (p adoptee) decode(text string) map[string]any {
	p.t.Helper()
	var document map[string]any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		p.t.Fatalf("%v in %s", err, text)
	}
	return document
}

// describeAWS describes the objects of an inventory file.
func (p adoptee) describeAWS(moto *testenv.Moto, inventory string) describer {
	return func() map[string]any {
		cmd := exec.CommandContext(p.t.Context(), testenv.Tool(p.t, "python"), "-I", filepath.Join("..", "fixtures", "describe.py"), inventory)
		cmd.Env = append(testenv.Env(p.t), moto.Env()...)
		result := testenv.Capture(p.t, cmd)
		if result.Code != 0 {
			p.t.Fatalf("describe.py: %s", result)
		}
		return p.decode(result.Stdout)
	}
}

const retag = `tags = { edited = "yes" }`

var brownfieldEdits = []harmlessEdit{
	{"aws_cloudwatch_log_group.web", `retention_in_days = 60`, "retentionInDays"},
	{"aws_dynamodb_table.orders", `deletion_protection_enabled = true`, "DeletionProtectionEnabled"},
	{"aws_ecr_repository.web", `image_tag_mutability = "IMMUTABLE"`, "imageTagMutability"},
	{"aws_eip.web", retag, "Tags"},
	{address: "aws_iam_group.developers"}, // moto cannot change its path
	{address: "aws_iam_group_policy_attachment.developers_assets"},
	{"aws_iam_instance_profile.web", retag, "Tags"},
	{"aws_iam_policy.read_assets", retag, "Tags"},
	{"aws_iam_role.worker", `description = "edited"`, "Description"},
	{"aws_iam_role_policy.worker_consume", `policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sqs:*", Resource = "*" }] })`, "Action"},
	{address: "aws_iam_role_policy_attachment.web_assets"},
	{"aws_iam_user.alice", retag, "Tags"},
	{address: "aws_iam_user_group_membership.alice"},
	{"aws_instance.web", retag, "Tags"},
	{"aws_internet_gateway.main", retag, "Tags"},
	{"aws_key_pair.ops", retag, "Tags"},
	{address: "aws_kms_alias.app"},
	{"aws_kms_key.app", `description = "edited"`, "Description"},
	{"aws_lb.web", `idle_timeout = 90`, "idle_timeout"},
	{"aws_lb_listener.http", `port = 8081`, "Port"},
	{"aws_lb_target_group.web", `deregistration_delay = 30`, "deregistration_delay|target_group_health"}, // moto lacks the latter until it is set
	{"aws_route53_record.mail", `ttl = 60`, "TTL"},
	{"aws_route53_zone.main", `comment = "edited"`, "Comment"},
	{"aws_route_table.public", retag, "Tags"},
	{address: "aws_route_table_association.public_a"},
	{"aws_s3_bucket.assets", retag, "TagSet"},
	{address: "aws_s3_bucket_lifecycle_configuration.logs"}, // moto drops its only argument outside the rules
	{"aws_s3_bucket_policy.assets", `policy = jsonencode({ Version = "2012-10-17", Statement = [{ Sid = "Edited", Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::acme-assets/*" }] })`, "Sid"},
	{"aws_s3_bucket_public_access_block.logs", `ignore_public_acls = false`, "IgnorePublicAcls"},
	{"aws_s3_bucket_versioning.assets", `versioning_configuration { status = "Suspended" }`, "Status"},
	{"aws_secretsmanager_secret.db", `description = "edited"`, "Description"},
	{address: "aws_secretsmanager_secret_version.db"},
	{"aws_security_group.web", retag, "Tags"},
	{"aws_sns_topic.events", `display_name = "edited"`, "DisplayName"},
	{"aws_sns_topic_subscription.events_jobs", `raw_message_delivery = true`, "RawMessageDelivery"},
	{"aws_sqs_queue.jobs", `delay_seconds = 5`, "DelaySeconds"},
	{"aws_ssm_parameter.api_token", `description = "edited"`, "Description"},
	{"aws_subnet.private_a", `map_public_ip_on_launch = true`, "MapPublicIpOnLaunch"},
	{"aws_vpc.main", retag, "Tags"},
}

var serverlessEdits = []harmlessEdit{
	{"aws_apigatewayv2_api.shop", `description = "edited"`, "Description"},
	{"aws_apigatewayv2_route.checkout", `operation_name = "edited"`, "OperationName"},
	{address: "aws_cloudwatch_event_bus.shop"},                                               // moto cannot update it
	{"aws_cloudwatch_event_rule.paid", `description = "edited"`, "Description|EventPattern"}, // the pattern loses a space
	{"aws_cloudwatch_event_target.checkout", `input_path = "$.detail"`, "InputPath"},
	{"aws_cognito_user_group.staff", `description = "edited"`, "Description"},
	{"aws_cognito_user_pool.customers", `sms_authentication_message = "Code: {####}"`, "SmsAuthenticationMessage|AdminCreateUserConfig|PasswordHistorySize"}, // moto restores no defaults
	{"aws_db_instance.ledger", `copy_tags_to_snapshot = true`, "CopyTagsToSnapshot"},
	{address: "aws_db_subnet_group.ledger"}, // moto loses it in an update
	{"aws_ebs_volume.scratch", retag, "Tags"},
	{"aws_ecs_cluster.workers", retag, "tags"},
	{"aws_ecs_task_definition.mailer", retag, "tags"},
	{"aws_efs_file_system.uploads", retag, "Tags"},
	{"aws_kinesis_stream.clicks", `retention_period = 48`, "RetentionPeriodHours"},
	{"aws_lambda_alias.live", `description = "edited"`, "Description"},
	{"aws_lambda_function.checkout", `timeout = 30`, "Timeout"},
	{address: "aws_lambda_layer_version.shared"},
	{address: "aws_lambda_permission.events"},
	{"aws_launch_template.batch", `description = "edited"`, "VersionDescription|DefaultVersion"},
	{"aws_network_acl.edge", retag, "Tags"},
	{"aws_network_interface.appliance", `description = "edited"`, "Description"},
}
