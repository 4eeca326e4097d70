package known

import (
	"slices"
	"sync"
)

// Calls are the routes that ask AWS itself, by resource type. Where they can be taken, they stand in for the type's Routes.
//
// Names and paths are as on the wire. An XML answer is read as JSON, from inside its outermost element or its result.
var Calls = sync.OnceValue(func() map[string][]Route {
	all := map[string][]Route{}
	for _, row := range slices.Concat(networkCalls(), edgeCalls(), computeCalls(), dataCalls(), securityCalls(), operationsCalls()) {
		all[row.resourceType] = append(all[row.resourceType], row.route)
	}
	return all
})

var (
	onePage      = Paging{}
	byNextToken  = Paging{Argument: "NextToken", Token: "NextToken"}
	byLowerToken = Paging{Argument: "nextToken", Token: "nextToken"}
	byMixedToken = Paging{Argument: "nextToken", Token: "NextToken"}
	byEC2Token   = Paging{Argument: "NextToken", Token: "nextToken"}
	byMarker     = Paging{Argument: "Marker", Token: "Marker"}
	byNextMarker = Paging{Argument: "Marker", Token: "NextMarker"}
	byPosition   = Paging{Argument: "position", Token: "position"}
)

func networkCalls() []row {
	route53Marker := Paging{Argument: "marker", Token: "NextMarker"}
	const gone = `!(?i)^delet`
	return []row{
		ask("aws_vpc_dhcp_options", "ec2 DescribeDhcpOptions", byEC2Token, "dhcpOptionsSet.item", "{item.dhcpOptionsId}"),
		ask("aws_flow_log", "ec2 DescribeFlowLogs", byEC2Token, "flowLogSet.item", "{item.flowLogId}"),
		ask("aws_customer_gateway", "ec2 DescribeCustomerGateways", onePage, "customerGatewaySet.item", "{item.customerGatewayId}").only("state", gone),
		ask("aws_vpn_gateway", "ec2 DescribeVpnGateways", onePage, "vpnGatewaySet.item", "{item.vpnGatewayId}").only("state", gone),
		ask("aws_vpn_connection", "ec2 DescribeVpnConnections", onePage, "vpnConnectionSet.item", "{item.vpnConnectionId}").only("state", gone),
		ask("aws_ec2_transit_gateway", "ec2 DescribeTransitGateways", byEC2Token, "transitGatewaySet.item", "{item.transitGatewayId}").
			with("Filter.1.Name", "owner-id").with("Filter.1.Value.1", "{account}").only("state", gone),
		ask("aws_egress_only_internet_gateway", "ec2 DescribeEgressOnlyInternetGateways", byEC2Token,
			"egressOnlyInternetGatewaySet.item", "{item.egressOnlyInternetGatewayId}"),
		ask("aws_vpc_endpoint_service", "ec2 DescribeVpcEndpointServiceConfigurations", byEC2Token, "serviceConfigurationSet.item", "{item.serviceId}"),
		ask("aws_ec2_client_vpn_endpoint", "ec2 DescribeClientVpnEndpoints", byEC2Token, "clientVpnEndpoint.item", "{item.clientVpnEndpointId}"),

		ask("aws_route53_health_check", "route53 ListHealthChecks GET /2013-04-01/healthcheck", route53Marker, "HealthChecks.HealthCheck", "{item.Id}").
			only("LinkedService", `^$`),
		ask("aws_route53_query_log", "route53 ListQueryLoggingConfigs GET /2013-04-01/queryloggingconfig", Paging{Argument: "nexttoken", Token: "NextToken"},
			"QueryLoggingConfigs.QueryLoggingConfig", "{item.Id}"),
		ask("aws_route53_resolver_endpoint", "route53resolver ListResolverEndpoints", byNextToken, "ResolverEndpoints", "{item.Id}"),
		ask("aws_route53_resolver_query_log_config", "route53resolver ListResolverQueryLogConfigs", byNextToken, "ResolverQueryLogConfigs", "{item.Id}").
			only("ShareStatus", `!^SHARED_WITH_ME$`),
		ask("aws_service_discovery_http_namespace", "servicediscovery ListNamespaces", byNextToken, "Namespaces", "{item.Id}").only("Type", `^HTTP$`),
		ask("aws_service_discovery_public_dns_namespace", "servicediscovery ListNamespaces", byNextToken, "Namespaces", "{item.Id}").only("Type", `^DNS_PUBLIC$`),
		ask("aws_service_discovery_service", "servicediscovery ListServices", byNextToken, "Services", "{item.Id}"),
	}
}

func edgeCalls() []row {
	const rest, v2 = "aws_api_gateway_rest_api", "aws_apigatewayv2_api"
	return []row{
		ask("aws_cloudfront_origin_access_control", "cloudfront ListOriginAccessControls GET /2020-05-31/origin-access-control", byNextMarker,
			"Items.OriginAccessControlSummary", "{item.Id}"),
		ask("aws_cloudfront_cache_policy", "cloudfront ListCachePolicies GET /2020-05-31/cache-policy", byNextMarker,
			"Items.CachePolicySummary", "{item.CachePolicy.Id}").with("Type", "custom"),
		ask("aws_cloudfront_origin_request_policy", "cloudfront ListOriginRequestPolicies GET /2020-05-31/origin-request-policy", byNextMarker,
			"Items.OriginRequestPolicySummary", "{item.OriginRequestPolicy.Id}").with("Type", "custom"),
		ask("aws_cloudfront_response_headers_policy", "cloudfront ListResponseHeadersPolicies GET /2020-05-31/response-headers-policy", byNextMarker,
			"Items.ResponseHeadersPolicySummary", "{item.ResponseHeadersPolicy.Id}").with("Type", "custom"),
		ask("aws_cloudfront_function", "cloudfront ListFunctions GET /2020-05-31/function", byNextMarker, "Items.FunctionSummary", "{item.Name}"),
		ask("aws_cloudfront_public_key", "cloudfront ListPublicKeys GET /2020-05-31/public-key", byNextMarker, "Items.PublicKeySummary", "{item.Id}"),
		ask("aws_cloudfront_key_group", "cloudfront ListKeyGroups GET /2020-05-31/key-group", byNextMarker, "Items.KeyGroupSummary", "{item.KeyGroup.Id}"),

		ask("aws_api_gateway_stage", "apigateway GetStages GET /restapis/{parent.id}/stages", onePage, "item", "{parent.id}/{item.stageName}").under(rest),
		ask("aws_api_gateway_deployment", "apigateway GetDeployments GET /restapis/{parent.id}/deployments", byPosition, "item", "{parent.id}/{item.id}").under(rest),
		ask("aws_api_gateway_model", "apigateway GetModels GET /restapis/{parent.id}/models", byPosition, "item", "{parent.id}/{item.name}").under(rest),
		ask("aws_api_gateway_request_validator", "apigateway GetRequestValidators GET /restapis/{parent.id}/requestvalidators", byPosition,
			"item", "{parent.id}/{item.id}").under(rest),
		ask("aws_api_gateway_usage_plan", "apigateway GetUsagePlans GET /usageplans", byPosition, "item", "{item.id}"),
		ask("aws_api_gateway_usage_plan_key", "apigateway GetUsagePlanKeys GET /usageplans/{parent.id}/keys", byPosition,
			"item", "{parent.id}/{item.id}").under("aws_api_gateway_usage_plan"),
		ask("aws_api_gateway_domain_name", "apigateway GetDomainNames GET /domainnames", byPosition,
			"item", "{item.domainName}/{item.domainNameId}", "{item.domainName}"),
		ask("aws_api_gateway_vpc_link", "apigateway GetVpcLinks GET /vpclinks", byPosition, "item", "{item.id}"),
		// The provider refuses to import what API Gateway manages for a quickly created API.
		ask("aws_apigatewayv2_stage", "apigatewayv2 GetStages GET /v2/apis/{parent.id}/stages", byLowerToken,
			"items", "{parent.id}/{item.stageName}").under(v2).only("apiGatewayManaged", `!true`),
		ask("aws_apigatewayv2_integration", "apigatewayv2 GetIntegrations GET /v2/apis/{parent.id}/integrations", byLowerToken,
			"items", "{parent.id}/{item.integrationId}").under(v2).only("apiGatewayManaged", `!true`),
		ask("aws_apigatewayv2_authorizer", "apigatewayv2 GetAuthorizers GET /v2/apis/{parent.id}/authorizers", byLowerToken,
			"items", "{parent.id}/{item.authorizerId}").under(v2),
		ask("aws_apigatewayv2_vpc_link", "apigatewayv2 GetVpcLinks GET /v2/vpclinks", byLowerToken, "items", "{item.vpcLinkId}"),
		ask("aws_appsync_graphql_api", "appsync ListGraphqlApis GET /v1/apis", byLowerToken, "graphqlApis", "{item.apiId}"),

		ask("aws_ses_domain_identity", "ses ListIdentities", byNextToken, "Identities.member", "{item}").only("@this", `!@`),
		ask("aws_ses_email_identity", "ses ListIdentities", byNextToken, "Identities.member", "{item}").only("@this", `@`),
		ask("aws_ses_configuration_set", "ses ListConfigurationSets", byNextToken, "ConfigurationSets.member", "{item.Name}"),
		ask("aws_ses_template", "ses ListTemplates", byNextToken, "TemplatesMetadata.member", "{item.Name}"),
		ask("aws_ses_receipt_rule_set", "ses ListReceiptRuleSets", byNextToken, "RuleSets.member", "{item.Name}"),
		ask("aws_transfer_server", "transfer ListServers", byNextToken, "Servers", "{item.ServerId}"),
		ask("aws_transfer_user", "transfer ListUsers", byNextToken, "Users", "{parent.id}/{item.UserName}").
			under("aws_transfer_server").with("ServerId", "{parent.id}").when("identity_provider_type", `^SERVICE_MANAGED$`),
	}
}

func computeCalls() []row {
	const cluster = "aws_eks_cluster"
	rows := []row{
		ask("aws_key_pair", "ec2 DescribeKeyPairs", onePage, "keySet.item", "{item.keyName}"),
		ask("aws_placement_group", "ec2 DescribePlacementGroups", onePage, "placementGroupSet.item", "{item.groupName}"),
		ask("aws_launch_configuration", "autoscaling DescribeLaunchConfigurations", byNextToken, "LaunchConfigurations.member", "{item.LaunchConfigurationName}"),
		ask("aws_autoscaling_policy", "autoscaling DescribePolicies", byNextToken, "ScalingPolicies.member", "{item.AutoScalingGroupName}/{item.PolicyName}"),
		ask("aws_autoscaling_schedule", "autoscaling DescribeScheduledActions", byNextToken,
			"ScheduledUpdateGroupActions.member", "{item.AutoScalingGroupName}/{item.ScheduledActionName}"),
		ask("aws_autoscaling_lifecycle_hook", "autoscaling DescribeLifecycleHooks", onePage, "LifecycleHooks.member", "{parent.name}/{item.LifecycleHookName}").
			under("aws_autoscaling_group").with("AutoScalingGroupName", "{parent.name}"),
		ask("aws_lambda_alias", "lambda ListAliases GET /2015-03-31/functions/{parent.function_name}/aliases", byNextMarker,
			"Aliases", "{parent.function_name}/{item.Name}").under("aws_lambda_function"),
		ask("aws_ecs_capacity_provider", "ecs DescribeCapacityProviders", byLowerToken, "capacityProviders", "{item.capacityProviderArn}", "{item.name}").
			only("name", `!^FARGATE(_SPOT)?$`).only("status", `!^INACTIVE$`),
		ask("aws_ecr_pull_through_cache_rule", "ecr DescribePullThroughCacheRules", byLowerToken, "pullThroughCacheRules", "{item.ecrRepositoryPrefix}"),
		ask("aws_eks_addon", "eks ListAddons GET /clusters/{parent.name}/addons", byLowerToken, "addons", "{parent.name}:{item}").under(cluster),
		ask("aws_eks_fargate_profile", "eks ListFargateProfiles GET /clusters/{parent.name}/fargate-profiles", byLowerToken,
			"fargateProfileNames", "{parent.name}:{item}").under(cluster),
		ask("aws_eks_access_entry", "eks ListAccessEntries GET /clusters/{parent.name}/access-entries", byLowerToken,
			"accessEntries", "{parent.name}:{item}").under(cluster).when("access_config.0.authentication_mode", `API`),
		ask("aws_eks_pod_identity_association", "eks ListPodIdentityAssociations GET /clusters/{parent.name}/pod-identity-associations", byLowerToken,
			"associations", "{parent.name},{item.associationId}").under(cluster).only("ownerArn", `^$`),
		ask("aws_batch_compute_environment", "batch DescribeComputeEnvironments POST /v1/describecomputeenvironments", byLowerToken,
			"computeEnvironments", "{item.computeEnvironmentName}", "{item.computeEnvironmentArn}"),
		ask("aws_elastic_beanstalk_application", "elasticbeanstalk DescribeApplications", onePage, "Applications.member", "{item.ApplicationName}"),
		ask("aws_elastic_beanstalk_environment", "elasticbeanstalk DescribeEnvironments", byNextToken, "Environments.member", "{item.EnvironmentId}").
			with("IncludeDeleted", false),
		ask("aws_sfn_state_machine", "stepfunctions ListStateMachines", byLowerToken, "stateMachines", "{item.stateMachineArn}"),
		ask("aws_sfn_activity", "stepfunctions ListActivities", byLowerToken, "activities", "{item.activityArn}"),
		ask("aws_sagemaker_model", "sagemaker ListModels", byNextToken, "Models", "{item.ModelName}"),
		ask("aws_sagemaker_endpoint", "sagemaker ListEndpoints", byNextToken, "Endpoints", "{item.EndpointName}"),
		ask("aws_sagemaker_endpoint_configuration", "sagemaker ListEndpointConfigs", byNextToken, "EndpointConfigs", "{item.EndpointConfigName}"),
		ask("aws_sagemaker_notebook_instance", "sagemaker ListNotebookInstances", byNextToken, "NotebookInstances", "{item.NotebookInstanceName}"),
	}
	// These are the common namespaces. Not every region has the others.
	for _, namespace := range of("ecs", "dynamodb", "rds", "lambda", "elasticache", "sagemaker") {
		rows = append(rows, ask("aws_appautoscaling_target", "application-autoscaling DescribeScalableTargets", byNextToken,
			"ScalableTargets", "{item.ServiceNamespace}/{item.ResourceId}/{item.ScalableDimension}").with("ServiceNamespace", namespace).partial())
	}
	return rows
}

func dataCalls() []row {
	// Each engine has a default group, which cannot be changed.
	const own = `!^default[.:]`
	byLastStream := Paging{Argument: "ExclusiveStartDeliveryStreamName", Token: "DeliveryStreamNames.@reverse.0", More: "HasMoreDeliveryStreams"}
	return []row{
		ask("aws_db_parameter_group", "rds DescribeDBParameterGroups", byMarker, "DBParameterGroups.DBParameterGroup", "{item.DBParameterGroupName}").
			only("DBParameterGroupName", own),
		ask("aws_rds_cluster_parameter_group", "rds DescribeDBClusterParameterGroups", byMarker,
			"DBClusterParameterGroups.DBClusterParameterGroup", "{item.DBClusterParameterGroupName}").only("DBClusterParameterGroupName", own),
		ask("aws_db_option_group", "rds DescribeOptionGroups", byMarker, "OptionGroupsList.OptionGroup", "{item.OptionGroupName}").only("OptionGroupName", own),
		ask("aws_db_event_subscription", "rds DescribeEventSubscriptions", byMarker, "EventSubscriptionsList.EventSubscription", "{item.CustSubscriptionId}"),
		ask("aws_db_proxy", "rds DescribeDBProxies", byMarker, "DBProxies.member", "{item.DBProxyName}"),
		ask("aws_rds_global_cluster", "rds DescribeGlobalClusters", byMarker, "GlobalClusters.GlobalClusterMember", "{item.GlobalClusterIdentifier}"),
		ask("aws_elasticache_cluster", "elasticache DescribeCacheClusters", byMarker, "CacheClusters.CacheCluster", "{item.CacheClusterId}"),
		ask("aws_elasticache_replication_group", "elasticache DescribeReplicationGroups", byMarker, "ReplicationGroups.ReplicationGroup", "{item.ReplicationGroupId}"),
		ask("aws_elasticache_subnet_group", "elasticache DescribeCacheSubnetGroups", byMarker, "CacheSubnetGroups.CacheSubnetGroup", "{item.CacheSubnetGroupName}"),
		ask("aws_elasticache_parameter_group", "elasticache DescribeCacheParameterGroups", byMarker,
			"CacheParameterGroups.CacheParameterGroup", "{item.CacheParameterGroupName}").only("CacheParameterGroupName", own),
		ask("aws_elasticache_user", "elasticache DescribeUsers", byMarker, "Users.member", "{item.UserId}").only("UserId", `!^default$`),
		ask("aws_elasticache_user_group", "elasticache DescribeUserGroups", byMarker, "UserGroups.member", "{item.UserGroupId}"),
		ask("aws_elasticache_serverless_cache", "elasticache DescribeServerlessCaches", byNextToken, "ServerlessCaches.member", "{item.ServerlessCacheName}"),
		ask("aws_redshift_cluster", "redshift DescribeClusters", byMarker, "Clusters.Cluster", "{item.ClusterIdentifier}"),
		ask("aws_redshift_subnet_group", "redshift DescribeClusterSubnetGroups", byMarker, "ClusterSubnetGroups.ClusterSubnetGroup", "{item.ClusterSubnetGroupName}"),
		ask("aws_redshift_parameter_group", "redshift DescribeClusterParameterGroups", byMarker, "ParameterGroups.ClusterParameterGroup", "{item.ParameterGroupName}").
			only("ParameterGroupName", own),
		ask("aws_opensearch_domain", "opensearch ListDomainNames GET /2021-01-01/domain", onePage, "DomainNames", "{item.DomainName}"),
		ask("aws_dms_replication_instance", "dms DescribeReplicationInstances", byMarker, "ReplicationInstances", "{item.ReplicationInstanceIdentifier}"),
		ask("aws_dms_endpoint", "dms DescribeEndpoints", byMarker, "Endpoints", "{item.EndpointIdentifier}"),

		ask("aws_efs_file_system", "efs DescribeFileSystems GET /2015-02-01/file-systems", byNextMarker, "FileSystems", "{item.FileSystemId}"),
		ask("aws_efs_mount_target", "efs DescribeMountTargets GET /2015-02-01/mount-targets", byNextMarker, "MountTargets", "{item.MountTargetId}").
			under("aws_efs_file_system").with("FileSystemId", "{parent.id}"),
		ask("aws_backup_vault", "backup ListBackupVaults GET /backup-vaults/", byMixedToken, "BackupVaultList", "{item.BackupVaultName}").
			only("VaultType", `^(BACKUP_VAULT)?$`),
		ask("aws_backup_plan", "backup ListBackupPlans GET /backup/plans/", byMixedToken, "BackupPlansList", "{item.BackupPlanId}"),
		ask("aws_backup_selection", "backup ListBackupSelections GET /backup/plans/{parent.id}/selections/", byMixedToken,
			"BackupSelectionsList", "{parent.id}|{item.SelectionId}").under("aws_backup_plan"),
		ask("aws_dlm_lifecycle_policy", "dlm GetLifecyclePolicies GET /policies", onePage, "Policies", "{item.PolicyId}"),

		ask("aws_kinesis_stream", "kinesis ListStreams", byNextToken, "StreamNames", "{item}"),
		ask("aws_kinesis_firehose_delivery_stream", "firehose ListDeliveryStreams", byLastStream,
			"DeliveryStreamNames", "arn:{partition}:firehose:{region}:{account}:deliverystream/{item}"),
		ask("aws_mq_broker", "mq ListBrokers GET /v1/brokers", byLowerToken, "brokerSummaries", "{item.brokerId}"),
		ask("aws_glue_catalog_database", "glue GetDatabases", byNextToken, "DatabaseList", "{account}:{item.Name}"),
		ask("aws_glue_catalog_table", "glue GetTables", byNextToken, "TableList", "{account}:{parent.name}:{item.Name}").
			under("aws_glue_catalog_database").with("DatabaseName", "{parent.name}").when("target_database", `!"`),
		ask("aws_glue_crawler", "glue GetCrawlers", byNextToken, "Crawlers", "{item.Name}"),
		ask("aws_glue_trigger", "glue GetTriggers", byNextToken, "Triggers", "{item.Name}"),
		ask("aws_glue_connection", "glue GetConnections", byNextToken, "ConnectionList", "{account}:{item.Name}").with("HidePassword", true),
		ask("aws_glue_workflow", "glue ListWorkflows", byNextToken, "Workflows", "{item}"),
		ask("aws_athena_workgroup", "athena ListWorkGroups", byNextToken, "WorkGroups", "{item.Name}"),
		ask("aws_athena_named_query", "athena ListNamedQueries", byNextToken, "NamedQueryIds", "{item}").
			under("aws_athena_workgroup").with("WorkGroup", "{parent.name}"),
		ask("aws_athena_data_catalog", "athena ListDataCatalogs", byNextToken, "DataCatalogsSummary", "{item.CatalogName}").only("CatalogName", `!^AwsDataCatalog$`),
	}
}

func securityCalls() []row {
	const pool = "aws_cognito_user_pool"
	// Without this, ACM lists only certificates with RSA keys of 1024 and 2048 bits.
	anyKey := map[string]any{"keyTypes": []any{"RSA_1024", "RSA_2048", "RSA_3072", "RSA_4096", "EC_prime256v1", "EC_secp384r1", "EC_secp521r1"}}
	rows := []row{
		ask("aws_iam_group", "iam ListGroups", byMarker, "Groups.member", "{item.GroupName}"),
		ask("aws_iam_group_policy", "iam ListGroupPolicies", byMarker, "PolicyNames.member", "{parent.name}:{item}").under("aws_iam_group").with("GroupName", "{parent.name}"),
		ask("aws_iam_user_policy", "iam ListUserPolicies", byMarker, "PolicyNames.member", "{parent.name}:{item}").under("aws_iam_user").with("UserName", "{parent.name}"),
		ask("aws_iam_instance_profile", "iam ListInstanceProfiles", byMarker, "InstanceProfiles.member", "{item.InstanceProfileName}"),
		ask("aws_iam_openid_connect_provider", "iam ListOpenIDConnectProviders", onePage, "OpenIDConnectProviderList.member", "{item.Arn}"),
		ask("aws_iam_saml_provider", "iam ListSAMLProviders", onePage, "SAMLProviderList.member", "{item.Arn}"),
		ask("aws_iam_server_certificate", "iam ListServerCertificates", byMarker, "ServerCertificateMetadataList.member", "{item.ServerCertificateName}"),
		ask("aws_accessanalyzer_analyzer", "accessanalyzer ListAnalyzers GET /analyzer", byLowerToken, "analyzers", "{item.name}"),
		ask("aws_acm_certificate", "acm ListCertificates", byNextToken, "CertificateSummaryList", "{item.CertificateArn}").with("Includes", anyKey),
		ask("aws_acmpca_certificate_authority", "acm-pca ListCertificateAuthorities", byNextToken, "CertificateAuthorities", "{item.Arn}").only("Status", `!^DELETED$`),
		ask(pool, "cognito-idp ListUserPools", byNextToken, "UserPools", "{item.Id}").with("MaxResults", 60),
		ask("aws_cognito_identity_provider", "cognito-idp ListIdentityProviders", byNextToken, "Providers", "{parent.id}:{item.ProviderName}").
			under(pool).with("UserPoolId", "{parent.id}"),
		ask("aws_cognito_resource_server", "cognito-idp ListResourceServers", byNextToken, "ResourceServers", "{parent.id}|{item.Identifier}").
			under(pool).with("UserPoolId", "{parent.id}").with("MaxResults", 50),
		ask("aws_cognito_identity_pool", "cognito-identity ListIdentityPools", byNextToken, "IdentityPools", "{item.IdentityPoolId}").with("MaxResults", 60),
	}
	byWAFMarker := Paging{Argument: "NextMarker", Token: "NextMarker"}
	for scope, region := range map[string]string{"REGIONAL": "", "CLOUDFRONT": "us-east-1"} {
		id := Template("{item.Id}/{item.Name}/" + scope)
		rows = append(rows,
			ask("aws_wafv2_web_acl", "wafv2 ListWebACLs", byWAFMarker, "WebACLs", id).with("Scope", scope).in(region),
			ask("aws_wafv2_ip_set", "wafv2 ListIPSets", byWAFMarker, "IPSets", id).with("Scope", scope).in(region),
			ask("aws_wafv2_rule_group", "wafv2 ListRuleGroups", byWAFMarker, "RuleGroups", id).with("Scope", scope).in(region),
			ask("aws_wafv2_regex_pattern_set", "wafv2 ListRegexPatternSets", byWAFMarker, "RegexPatternSets", id).with("Scope", scope).in(region))
	}
	return rows
}

func operationsCalls() []row {
	const window = "aws_ssm_maintenance_window"
	return []row{
		ask("aws_cloudwatch_dashboard", "cloudwatch ListDashboards", byNextToken, "DashboardEntries.member", "{item.DashboardName}"),
		ask("aws_cloudwatch_composite_alarm", "cloudwatch DescribeAlarms", byNextToken, "CompositeAlarms.member", "{item.AlarmName}").
			with("AlarmTypes.member.1", "CompositeAlarm"),
		ask("aws_cloudwatch_log_resource_policy", "logs DescribeResourcePolicies", byLowerToken, "resourcePolicies", "{item.policyName}"),
		ask("aws_cloudwatch_log_destination", "logs DescribeDestinations", byLowerToken, "destinations", "{item.destinationName}"),
		ask("aws_cloudwatch_query_definition", "logs DescribeQueryDefinitions", byLowerToken,
			"queryDefinitions", "arn:{partition}:logs:{region}:{account}:query-definition:{item.queryDefinitionId}"),
		ask("aws_cloudwatch_event_archive", "events ListArchives", byNextToken, "Archives", "{item.ArchiveName}"),
		ask("aws_cloudwatch_event_connection", "events ListConnections", byNextToken, "Connections", "{item.Name}"),
		ask("aws_cloudwatch_event_api_destination", "events ListApiDestinations", byNextToken, "ApiDestinations", "{item.Name}"),
		ask("aws_scheduler_schedule", "scheduler ListSchedules GET /schedules", byNextToken, "Schedules", "{item.GroupName}/{item.Name}"),
		ask("aws_scheduler_schedule_group", "scheduler ListScheduleGroups GET /schedule-groups", byNextToken, "ScheduleGroups", "{item.Name}"),
		ask("aws_pipes_pipe", "pipes ListPipes GET /v1/pipes", byNextToken, "Pipes", "{item.Name}"),
		ask("aws_cloudtrail", "cloudtrail DescribeTrails", onePage, "trailList", "{item.TrailARN}").with("includeShadowTrails", false),
		ask("aws_config_configuration_recorder", "config DescribeConfigurationRecorders", onePage, "ConfigurationRecorders", "{item.name}"),
		ask("aws_config_delivery_channel", "config DescribeDeliveryChannels", onePage, "DeliveryChannels", "{item.name}"),
		ask("aws_config_configuration_aggregator", "config DescribeConfigurationAggregators", byNextToken, "ConfigurationAggregators", "{item.ConfigurationAggregatorName}"),
		ask("aws_cloudformation_stack", "cloudformation DescribeStacks", byNextToken, "Stacks.member", "{item.StackName}").
			only("ParentId", `^$`).only("StackStatus", `!^DELETE_COMPLETE$`),
		ask("aws_ssm_maintenance_window_target", "ssm DescribeMaintenanceWindowTargets", byNextToken, "Targets", "{parent.id}/{item.WindowTargetId}").
			under(window).with("WindowId", "{parent.id}"),
		ask("aws_ssm_maintenance_window_task", "ssm DescribeMaintenanceWindowTasks", byNextToken, "Tasks", "{parent.id}/{item.WindowTaskId}").
			under(window).with("WindowId", "{parent.id}"),
		ask("aws_appconfig_application", "appconfig ListApplications GET /applications", Paging{Argument: "next_token", Token: "NextToken"}, "Items", "{item.Id}"),
		ask("aws_resourcegroups_group", "resource-groups ListGroups POST /groups-list", Paging{Argument: "nextToken", Token: "NextToken", InQuery: true},
			"GroupIdentifiers", "{item.GroupName}"),
		ask("aws_budgets_budget", "budgets DescribeBudgets", byNextToken, "Budgets", "{account}:{item.BudgetName}").with("AccountId", "{account}"),

		ask("aws_codecommit_repository", "codecommit ListRepositories", byLowerToken, "repositories", "{item.repositoryName}"),
		ask("aws_codepipeline", "codepipeline ListPipelines", byLowerToken, "pipelines", "{item.name}"),
		ask("aws_codedeploy_app", "codedeploy ListApplications", byLowerToken, "applications", "{item}"),
		ask("aws_codedeploy_deployment_group", "codedeploy ListDeploymentGroups", byLowerToken, "deploymentGroups", "{parent.name}:{item}").
			under("aws_codedeploy_app").with("applicationName", "{parent.name}"),
		ask("aws_codeartifact_domain", "codeartifact ListDomains POST /v1/domains", byLowerToken, "domains", "{item.arn}"),
		ask("aws_codeartifact_repository", "codeartifact ListRepositories POST /v1/repositories", Paging{Argument: "next-token", Token: "nextToken", InQuery: true},
			"repositories", "{item.arn}"),
	}
}
