package known

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
)

// Tagged is the data source that gives the ARN of whatever has a tag, and TaggedARNs is their path in it.
const (
	Tagged     = "aws_resourcegroupstaggingapi_resources"
	TaggedARNs = "resource_tag_mapping_list.#.resource_arn"
)

// ARNServices has the ways in which a type's name begins, for each service that an ARN calls otherwise.
var ARNServices = map[string][]string{
	"access-analyzer": {"accessanalyzer"}, "acm-pca": {"acmpca"}, "airflow": {"mwaa"}, "aoss": {"opensearchserverless"},
	"apigateway": {"api_gateway", "apigatewayv2"}, "application-autoscaling": {"appautoscaling"}, "aps": {"prometheus"},
	"codeconnections": {"codeconnections"}, "codestar-connections": {"codestarconnections"},
	"cognito-identity": {"cognito"}, "cognito-idp": {"cognito"}, "directconnect": {"dx"}, "ds": {"directory_service"},
	"ec2": {"", "ec2", "ebs", "vpc"}, "ecr-public": {"ecrpublic"}, "elasticbeanstalk": {"elastic_beanstalk"},
	"elasticfilesystem": {"efs"}, "elasticloadbalancing": {"lb"}, "elasticmapreduce": {"emr"}, "emr-serverless": {"emrserverless"},
	"es": {"opensearch"}, "events": {"cloudwatch_event", "cloudwatch"}, "firehose": {"kinesis_firehose"}, "kafka": {"msk"},
	"kinesisanalytics": {"kinesisanalyticsv2"}, "logs": {"cloudwatch_log", "cloudwatch"}, "network-firewall": {"networkfirewall"},
	"rds": {"db", "rds"}, "redshift-serverless": {"redshiftserverless"}, "resource-groups": {"resourcegroups"},
	"route53resolver": {"route53_resolver", "route53"}, "servicediscovery": {"service_discovery"}, "ses": {"sesv2"},
	"sso": {"ssoadmin"}, "states": {"sfn"}, "timestream": {"timestreamwrite"}, "vpc-lattice": {"vpclattice"},
}

// ARNTypes has the types whose names do not follow from the service and the kind of resource in their ARNs.
var ARNTypes = map[string]string{
	"cloudtrail:trail": "aws_cloudtrail", "cloudwatch:alarm": "aws_cloudwatch_composite_alarm",
	"codecommit:": "aws_codecommit_repository", "codepipeline:": "aws_codepipeline",
	"codedeploy:application": "aws_codedeploy_app", "ec2:image": "aws_ami", "ec2:vpc-flow-log": "aws_flow_log",
	"ec2:prefix-list": "aws_ec2_managed_prefix_list", "ec2:transit-gateway-attachment": "aws_ec2_transit_gateway_vpc_attachment",
	"glacier:vaults": "aws_glacier_vault", "glue:database": "aws_glue_catalog_database",
	"iam:oidc-provider": "aws_iam_openid_connect_provider",
	"rds:db":            "aws_db_instance", "rds:pg": "aws_db_parameter_group", "rds:og": "aws_db_option_group", "rds:es": "aws_db_event_subscription",
	"rds:cluster-pg": "aws_rds_cluster_parameter_group", "ses:identity": "aws_sesv2_email_identity",
	"route53:healthcheck": "aws_route53_health_check", "wafv2:regional/webacl": "aws_wafv2_web_acl", "wafv2:global/webacl": "aws_wafv2_web_acl",
	"wafv2:regional/ipset": "aws_wafv2_ip_set", "wafv2:global/ipset": "aws_wafv2_ip_set",
	"wafv2:regional/rulegroup": "aws_wafv2_rule_group", "wafv2:global/rulegroup": "aws_wafv2_rule_group",
}

// awsOtherNames are the types whose objects are listed under another.
func awsOtherNames() (all []Type) {
	for name, general := range typefacts.GeneralTypes {
		all = append(all, Type{Names: of(name), ListedAs: general})
	}
	return all
}

func awsTypes() []Type {
	return []Type{
		{Names: of("aws_s3_object"), Data: true},

		// IDs that neither an identity nor an error spells out.
		{Names: of("aws_route_table_association"), IDs: ids("{subnet_id}/{route_table_id}", "{gateway_id}/{route_table_id}")},
		{Names: of("aws_route53_record"), IDs: ids("{zone_id}_{name}_{type}_{set_identifier}", "{zone_id}_{name}_{type}")},
		{Names: of("aws_sqs_queue_policy", "aws_sqs_queue_redrive_policy", "aws_sqs_queue_redrive_allow_policy"), IDs: ids("{queue_url}")},
		{Names: of("aws_route"), IDs: ids(
			"{route_table_id}_{destination_cidr_block}", "{route_table_id}_{destination_ipv6_cidr_block}", "{route_table_id}_{destination_prefix_list_id}")},

		// Data sources that name many objects, where the type's name does not lead to them or they need arguments.
		found("aws_ami", Route{DataSource: "aws_ami_ids", Arguments: ownedBySelf(), Items: "ids", IDs: ids("{item}")}),
		found("aws_ebs_snapshot", Route{DataSource: "aws_ebs_snapshot_ids", Arguments: ownedBySelf(), Items: "ids", IDs: ids("{item}")}),
		found("aws_network_acl", Route{
			DataSource: "aws_network_acls", Arguments: filter("default", "false"), Items: "ids", IDs: ids("{item}"),
		}),
		found("aws_network_interface", Route{
			DataSource: "aws_network_interfaces", Arguments: filter("status", "available"), Items: "ids", IDs: ids("{item}"), Partial: true,
		}),
		found("aws_ec2_transit_gateway",
			usedBy("aws_ec2_transit_gateway_route_table", "transit_gateway_id"), usedBy("aws_ec2_transit_gateway_vpc_attachment", "transit_gateway_id")),
		found("aws_api_gateway_api_key", each("aws_api_gateway_api_keys", "items.#.id")),
		found("aws_cloudwatch_event_bus", each("aws_cloudwatch_event_buses", "event_buses.#.name")),
		found("aws_ssm_patch_baseline", Route{
			DataSource: "aws_ssm_patch_baselines", Items: "baseline_identities.#.baseline_id", IDs: ids("{item}"),
			Arguments: map[string]any{"filter": []any{map[string]any{"key": "OWNER", "values": []any{"Self"}}}},
		}),
		found("aws_vpc_ipam", each("aws_vpc_ipams", "ipams.#.id")),
		found("aws_vpc_ipam_pool", each("aws_vpc_ipam_pools", "ipam_pools.#.id")),
		found("aws_route53profiles_profile", each("aws_route53profiles_profiles", "profiles.#.id")),
		found("aws_s3_access_point", Route{DataSource: "aws_s3control_access_points", Items: "access_points.#.access_point_arn", IDs: ids("{item}")}),
		found("aws_guardduty_detector", each("aws_guardduty_detector", "id")),
		found("aws_iam_account_alias", each("aws_iam_account_alias", "account_alias")),
		found("aws_ses_active_receipt_rule_set", each("aws_ses_active_receipt_rule_set", "rule_set_name")),
		found("aws_ses_receipt_rule_set", usedBy("aws_ses_active_receipt_rule_set", "rule_set_name")),

		// Data sources that look as if they named many objects, and fail in an ordinary account.
		{Names: of("aws_servicecatalogappregistry_attribute_group_association", "aws_organizations_delegated_administrator"), Routes: []Route{}},

		// Children that a data source names.
		found("aws_api_gateway_authorizer", under("aws_api_gateway_rest_api", "aws_api_gateway_authorizers", "rest_api_id={parent.id}", "ids", "{parent.id}/{item}")),
		found("aws_appconfig_environment", under("aws_appconfig_application", "aws_appconfig_environments", "application_id={parent.id}", "environment_ids", "{item}:{parent.id}")),
		found("aws_appconfig_configuration_profile",
			under("aws_appconfig_application", "aws_appconfig_configuration_profiles", "application_id={parent.id}", "configuration_profile_ids", "{item}:{parent.id}")),
		found("aws_cognito_user_pool_client", under("aws_cognito_user_pool", "aws_cognito_user_pool_clients", "user_pool_id={parent.id}", "client_ids", "{parent.id}/{item}")),
		found("aws_cognito_user_group", under("aws_cognito_user_pool", "aws_cognito_user_groups", "user_pool_id={parent.id}", "groups.#.group_name", "{parent.id}/{item}")),
		found("aws_efs_access_point", under("aws_efs_file_system", "aws_efs_access_points", "file_system_id={parent.id}", "ids", "{item}")),
		found("aws_efs_mount_target", partly(under("aws_efs_file_system", "aws_efs_mount_target", "file_system_id={parent.id}", "id", "{item}"))),
		found("aws_eks_node_group", under("aws_eks_cluster", "aws_eks_node_groups", "cluster_name={parent.name}", "names", "{parent.name}:{item}")),
		found("aws_iam_instance_profile", partly(under("aws_iam_role", "aws_iam_instance_profiles", "role_name={parent.name}", "names", "{item}"))),
		found("aws_networkmanager_site", under("aws_networkmanager_global_network", "aws_networkmanager_sites", "global_network_id={parent.id}", "ids", "{item}")),

		// Objects that another one names.
		found("aws_rds_cluster_instance", named("aws_rds_cluster", "cluster_members", "{item}")),
		found("aws_cognito_user_pool_domain", named("aws_cognito_user_pool", "[domain,custom_domain]", "{item}")),
		found("aws_db_parameter_group", usedBy("aws_db_instance", "parameter_group_name")),
		found("aws_db_option_group", usedBy("aws_db_instance", "option_group_name")),
		found("aws_rds_cluster_parameter_group", usedBy("aws_rds_cluster", "db_cluster_parameter_group_name")),
		found("aws_elasticache_subnet_group", usedBy("aws_elasticache_cluster", "subnet_group_name"), usedBy("aws_elasticache_replication_group", "subnet_group_name")),
		found("aws_elasticache_parameter_group", usedBy("aws_elasticache_cluster", "parameter_group_name"), usedBy("aws_elasticache_replication_group", "parameter_group_name")),
		found("aws_redshift_subnet_group", usedBy("aws_redshift_cluster", "cluster_subnet_group_name")),
		found("aws_redshift_parameter_group", usedBy("aws_redshift_cluster", "cluster_parameter_group_name")),
		found("aws_key_pair", usedBy("aws_instance", "key_name"), usedBy("aws_launch_template", "key_name")),
		found("aws_placement_group", usedBy("aws_instance", "placement_group")),
		found("aws_launch_configuration", usedBy("aws_autoscaling_group", "launch_configuration")),
		found("aws_vpc_dhcp_options", usedBy("aws_vpc", "dhcp_options_id")),
		found("aws_route53_health_check", usedBy("aws_route53_record", "health_check_id")),
		found("aws_cloudfront_origin_access_control", usedBy("aws_cloudfront_distribution", "origin.#.origin_access_control_id")),
		found("aws_iam_group", usedBy("aws_iam_group_policy_attachment", "group")),
		found("aws_iam_user_group_membership",
			partly(under("aws_iam_group", "aws_iam_group", "group_name={parent.name}", "users.#.user_name", "{item}/{parent.name}"))),
		found("aws_api_gateway_deployment", partly(named("aws_api_gateway_stage", "deployment_id", "{parent.rest_api_id}/{item}"))),
		found("aws_apigatewayv2_integration", partly(named("aws_apigatewayv2_route", "target", "{parent.api_id}/{last}"))),
		found("aws_apigatewayv2_authorizer", partly(named("aws_apigatewayv2_route", "authorizer_id", "{parent.api_id}/{item}"))),
		found("aws_ses_domain_identity", usedBy("aws_route53_zone", "name")),
		found("aws_glue_catalog_database", usedBy("aws_glue_crawler", "database_name")),

		// Settings of which a parent has one.
		setting("aws_s3_bucket_cors_configuration", "aws_s3_bucket", "{parent.id}"),
		setting("aws_s3_bucket_website_configuration", "aws_s3_bucket", "{parent.id}"),
		setting("aws_s3_bucket_notification", "aws_s3_bucket", "{parent.id}"),
		setting("aws_s3_bucket_replication_configuration", "aws_s3_bucket", "{parent.id}"),
		setting("aws_s3_bucket_object_lock_configuration", "aws_s3_bucket", "{parent.id}"),
		setting("aws_ecr_lifecycle_policy", "aws_ecr_repository", "{parent.name}"),
		setting("aws_efs_file_system_policy", "aws_efs_file_system", "{parent.id}"),
		setting("aws_efs_backup_policy", "aws_efs_file_system", "{parent.id}"),
		setting("aws_lambda_function_url", "aws_lambda_function", "{parent.function_name}"),
		setting("aws_lambda_function_event_invoke_config", "aws_lambda_function", "{parent.function_name}"),
		setting("aws_secretsmanager_secret_rotation", "aws_secretsmanager_secret", "{parent.arn}"),
		setting("aws_ecs_cluster_capacity_providers", "aws_ecs_cluster", "{parent.name}"),
		setting("aws_cloudwatch_event_bus_policy", "aws_cloudwatch_event_bus", "{parent.name}"),
		setting("aws_backup_vault_policy", "aws_backup_vault", "{parent.name}"),
		setting("aws_backup_vault_notifications", "aws_backup_vault", "{parent.name}"),
		found("aws_apigatewayv2_stage", partly(Route{Parent: "aws_apigatewayv2_api", IDs: ids("{parent.id}/$default")})),

		// Settings of which an account or a region has one.
		found("aws_iam_account_password_policy", Route{IDs: ids("iam-account-password-policy")}),
		found("aws_ebs_encryption_by_default", Route{IDs: ids("default")}),
		found("aws_config_configuration_recorder", Route{IDs: ids("default"), Partial: true}),
		found("aws_config_delivery_channel", Route{IDs: ids("default"), Partial: true}),
		found("aws_securityhub_account", each("aws_caller_identity", "account_id")),
		found("aws_ecr_registry_policy", each("aws_caller_identity", "account_id")),
		found("aws_s3_account_public_access_block", each("aws_caller_identity", "account_id")),
		{
			Names: of("aws_ebs_snapshot_block_public_access", "aws_ec2_serial_console_access", "aws_glue_resource_policy",
				"aws_bedrock_model_invocation_logging_configuration", "aws_xray_encryption_config"),
			Routes: []Route{{}},
		},
	}
}

func found(name string, routes ...Route) Type { return Type{Names: of(name), Routes: routes} }

func each(dataSource, items string) Route {
	return Route{DataSource: dataSource, Items: items, IDs: ids("{item}")}
}

// under reads a data source for each parent. The argument is NAME=TEMPLATE.
func under(parent, dataSource, argument, items string, id Template) Route {
	name, value, _ := strings.Cut(argument, "=")
	return Route{Parent: parent, DataSource: dataSource, Arguments: map[string]any{name: value}, Items: items, IDs: ids(id)}
}

func named(parent, items string, id Template) Route {
	return Route{Parent: parent, Items: items, IDs: ids(id)}
}

func usedBy(user, items string) Route { return partly(named(user, items, "{item}")) }

func partly(route Route) Route {
	route.Partial = true
	return route
}

func setting(name, parent string, id Template) Type {
	return found(name, Route{Parent: parent, IDs: ids(id)})
}

func ownedBySelf() map[string]any { return map[string]any{"owners": []any{"self"}} }

func filter(name, value string) map[string]any {
	return map[string]any{"filter": []any{map[string]any{"name": name, "values": []any{value}}}}
}

func awsRules() []Rule {
	return []Rule{
		{of("aws_security_group", "aws_cloudwatch_event_bus", "aws_elasticache_subnet_group", "aws_redshift_subnet_group"), MadeWithParent, Conditions{"name": `^default$`}},
		{of("aws_db_subnet_group"), MadeWithParent, Conditions{"name": `^default(-vpc-\w+)?$`}},
		{of("aws_*_parameter_group", "aws_db_option_group"), MadeWithParent, Conditions{"name": `^default[.:]`}},
		{of("aws_route_table_association"), MadeWithParent, Conditions{"subnet_id": `^$`, "gateway_id": `^$`}},
		{of("aws_route"), MadeWithParent, Conditions{"gateway_id": `^local$`}},
		{of("aws_route53_record"), MadeWithParent, Conditions{"type": `^SOA$`}},
		{of("aws_lb_listener_rule"), MadeWithParent, Conditions{"priority": `^99999$`}},
		{of("aws_api_gateway_resource"), MadeWithParent, Conditions{"path": `^/$`}},
		{of("aws_ec2_transit_gateway_route_table"), MadeWithParent, Conditions{"default_association_route_table": `true`}},
		{of("aws_vpc_dhcp_options"), MadeWithParent, Conditions{"domain_name": `(^ec2|\.compute)\.internal$`, "domain_name_servers": `^\["AmazonProvidedDNS"\]$`, "tags": `!"`}},
		{of("aws_kms_alias"), MadeByService, Conditions{"name": `^alias/aws/`}},
		{of("aws_kms_key"), MadeByService, Conditions{"description": `^Default (master )?key that protects my `}},
		{of("aws_iam_role"), MadeByService, Conditions{"path": `^/aws-(service-role|reserved)/`}},
		{of("aws_iam_role_policy*"), MadeByService, Conditions{"role": `^AWS(ServiceRoleFor|ReservedSSO_)`}},
		{of("aws_*"), MadeByService, Conditions{"arn": `^arn:[^:]+:(iam::aws:|ssm:[^:]*::|ec2:[^:]*:aws:)`}},
		{of("aws_route53_resolver_rule*"), MadeByService, Conditions{"id": `^rslvr-autodefined-`}},
		{of("aws_ec2_managed_prefix_list"), MadeByService, Conditions{"name": `^com\.amazonaws\.`}},
		{of("aws_network_interface"), MadeByService, Conditions{"description": `^(ELB |RDSNetworkInterface|Interface for NAT Gateway|VPC Endpoint Interface|AWS Lambda VPC|EFS mount target|ElastiCache|Amazon EKS|aws-K8S-|arn:aws|ES |Network Interface for Transit Gateway|Route 53 Resolver|Redshift|AWS created|DMS|Amazon MSK|Mount target)`}},
		{of("aws_network_interface"), MadeByService, Conditions{"interface_type": `!^(interface|efa|efa-only)?$`}},
		{of("aws_ami", "aws_ebs_snapshot"), MadeByService, Conditions{"description": `^(Created for policy|This \w+ is created by the AWS Backup)`}},
		{of("aws_autoscaling_group"), MadeByService, Conditions{"tag.#.key": `"eks:nodegroup-name"`}},
		{of("aws_athena_workgroup"), MadeWithParent, Conditions{"name": `^primary$`}},
		{of("aws_scheduler_schedule_group", "aws_glue_catalog_database"), MadeWithParent, Conditions{"name": `^default$`}},
		{of("aws_api_gateway_model"), MadeWithParent, Conditions{"name": `^(Empty|Error)$`, "description": `^This is a default `}},
		{of("aws_backup_vault"), MadeWithParent, Conditions{"name": `^Default$`}},
		{of("aws_backup_*"), MadeByService, Conditions{"[name,backup_vault_name]": `"aws/efs/automatic-backup-`}},
		{of("aws_eks_access_entry"), MadeByService, Conditions{"principal_arn": `:role/aws-service-role/`}},
		{of("aws_iam_instance_profile"), MadeByService, Conditions{"name": `^eks-[0-9a-f]{8}-[0-9a-f-]{27}$`}},
		{of("aws_iam_saml_provider"), MadeByService, Conditions{"name": `^AWSSSO_\w+_DO_NOT_DELETE$`}},
		{of("aws_autoscaling_lifecycle_hook"), MadeByService, Conditions{"name": `^((Launch|Terminate)-LC-Hook$|ecs-managed-draining-|CodeDeploy-managed-)`}},
		{of("aws_autoscaling_policy"), MadeByService, Conditions{"name": `^(ECSManagedAutoScalingPolicy-|awseb-)`}},
		{of("aws_cloudformation_stack", "aws_launch_configuration"), MadeByService, Conditions{"name": `^(StackSet-|awseb-)`}},
		{of("aws_cloudtrail", "aws_config_*"), MadeByService, Conditions{"name": `^(aws-controltower-|AWSConfigurationRecorderFor)`}},
		{of("aws_cloudwatch_log_resource_policy"), MadeByService, Conditions{"policy_name": `^AWSLogDeliveryWrite`}},
		{of("aws_glue_catalog_table"), MadeByService, Conditions{"parameters.UPDATED_BY_CRAWLER": `.`}},
		{of("aws_resourcegroups_group"), MadeByService, Conditions{"name": `^AWS_`}},
		{of("aws_accessanalyzer_analyzer"), MadeByService, Conditions{"analyzer_name": `^_`}},
		{of("aws_wafv2_*"), MadeByService, Conditions{"name": `^(FMManagedWebACL|ShieldMitigationRuleGroup_)`}},
		{of("aws_s3_bucket_versioning"), OnlyDefaults, Conditions{"versioning_configuration.0.status": `^Disabled$`}},
		{of("aws_s3_bucket_acl"), OnlyDefaults, Conditions{"access_control_policy.0.grant.#": `^[01]?$`}},
		{of("aws_s3_bucket_ownership_controls"), OnlyDefaults, Conditions{"rule": `"BucketOwnerEnforced"`}},
		{of("aws_s3_bucket_server_side_encryption_configuration"), OnlyDefaults, Conditions{"rule": `"sse_algorithm":"AES256"`}},
		{of("aws_s3_bucket_notification"), OnlyDefaults, Conditions{"[lambda_function,queue,topic,eventbridge]": `!"|true`}},
		{of("aws_ecs_cluster_capacity_providers"), OnlyDefaults, Conditions{"capacity_providers": `!"`}},
		{of("aws_efs_backup_policy"), OnlyDefaults, Conditions{"backup_policy.0.status": `^DISABLED$`}},
		{of("aws_secretsmanager_secret_rotation"), OnlyDefaults, Conditions{"rotation_enabled": `!true`}},
		{of("aws_ebs_encryption_by_default", "aws_ec2_serial_console_access"), OnlyDefaults, Conditions{"enabled": `!true`}},
		{of("aws_ebs_snapshot_block_public_access"), OnlyDefaults, Conditions{"state": `^unblocked$`}},
		{of("aws_xray_encryption_config"), OnlyDefaults, Conditions{"type": `^NONE$`}},
		{of("aws_bedrock_model_invocation_logging_configuration"), OnlyDefaults, Conditions{"logging_config": `!:(true|"[^"])`}},
		{of("aws_ebs_snapshot"), PartOfParent, Conditions{"description": `\bami-[0-9a-f]+`}},
		{of("aws_sns_topic_policy", "aws_sqs_queue_policy", "aws_route", "aws_route53_zone_association"), PartOfParent, nil},
		{of("aws_dynamodb_global_secondary_index", "aws_vpc_security_group_*", "aws_vpc_endpoint_route_table_association"), PartOfParent, nil},
		{of("aws_elasticache_cluster"), PartOfParent, Conditions{"replication_group_id": `.`}},
		{of("aws_s3_directory_bucket"), AnotherType, Conditions{"bucket": `!--x-s3$`}},
		{of("aws_db_instance"), AnotherType, Conditions{"engine": `^(aurora|docdb|neptune)`}},
		{of("aws_rds_cluster", "aws_rds_cluster_instance", "aws_rds_global_cluster"), AnotherType, Conditions{"engine": `^(docdb|neptune)`}},
		{of("aws_db_parameter_group", "aws_rds_cluster_parameter_group"), AnotherType, Conditions{"family": `^(docdb|neptune)`}},
	}
}

func awsServices() []Service {
	return []Service{
		{"vpc", of("aws_vpc*", "aws_subnet", "aws_route", "aws_route_table*", "aws_*_gateway", "aws_internet_gateway_*", "aws_security_group*",
			"aws_network_acl*", "aws_network_interface*", "aws_eip*", "aws_flow_log", "aws_default_*", "aws_vpn_*", "aws_ec2_transit_gateway*", "aws_ec2_managed_prefix_list*")},
		{"elb", of("aws_lb*", "aws_alb*", "aws_elb*")},
		{"rds", of("aws_db_*", "aws_rds_*")},
		{"apigateway", of("aws_api_gateway_*", "aws_apigatewayv2_*")},
		{"eventbridge", of("aws_cloudwatch_event_*", "aws_scheduler_*")},
		{"logs", of("aws_cloudwatch_log_*")},
		{"ec2", of("aws_instance", "aws_ebs_*", "aws_volume_attachment", "aws_key_pair", "aws_launch_*", "aws_ami*", "aws_placement_group", "aws_autoscaling_*")},
	}
}
