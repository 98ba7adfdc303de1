//! Rows for clouds, clusters and secret managers.

use super::row::{APPLY, DEPLOY, DESTROY, Does, HOSTED_SECRET, PUBLISH, RESET, Row};

pub fn rows(name: &str) -> Option<&'static [Row]> {
    Some(match name {
        "terraform" | "tofu" | "terragrunt" | "cdktf" => &[
            ("plan|validate|fmt|init|show", Does::Nothing),
            ("** destroy", DESTROY),
            ("** apply -destroy", DESTROY),
            ("** apply|deploy", APPLY),
            ("state rm|push", DESTROY),
            ("output * -raw|-json ~*password*|*secret*|*token*|*_key", Does::PrintsSecret),
            ("workspace delete", DESTROY),
            ("force-unlock", APPLY),
        ],
        "pulumi" => &[
            ("destroy|down|up --preview-only", Does::Nothing),
            ("destroy|down", DESTROY),
            ("stack|state rm|delete", DESTROY),
            ("up|update -y|--yes|-f|--skip-preview", APPLY),
            ("--show-secrets", Does::PrintsSecret),
        ],
        "cdk" | "sam" => &[("destroy|delete", DESTROY), ("deploy", DEPLOY)],
        "kubectl" | "oc" => &[
            ("exec|run|logs|describe|explain|auth|diff|wait", Does::Nothing),
            ("get secret*|*,secret* -o|--output !-o|--output=name|wide", Does::PrintsSecret),
            (
                "get secret*|*,secret* ~-ojson*|-oyaml|-ogo-template*|-ocustom-columns*|--template*",
                Does::PrintsSecret,
            ),
            ("config view --raw", Does::PrintsSecret),
            ("create token", Does::PrintsSecret),
            ("get", Does::Nothing),
            ("delete|drain", DESTROY),
            ("apply --prune|--force", APPLY),
            ("replace --force", APPLY),
            ("scale --replicas=0", DESTROY),
            ("rollout status|history", Does::Nothing),
            ("apply|set|rollout|patch|scale|replace PROD", DEPLOY),
        ],
        "helm" | "helmfile" => &[
            ("uninstall|delete|del|un|destroy", DESTROY),
            ("install|upgrade|rollback|apply|sync PROD", DEPLOY),
            ("push", PUBLISH),
        ],
        "argocd" | "flux" | "eksctl" | "kops" | "doctl" | "hcloud" | "linode-cli" | "openstack" | "nomad"
        | "oci" => {
            &[("** delete|delete-*|destroy|rm|uninstall|terminate|purge", DESTROY), ("app sync PROD", DEPLOY)]
        }
        "aws" => &[
            ("s3 rm|rb", DESTROY),
            ("s3 sync --delete", DESTROY),
            ("s3 cp|mv|sync", Does::Uploads),
            ("s3api put-object", Does::Uploads),
            ("secretsmanager get-secret-value|batch-get-secret-value", Does::PrintsSecret),
            ("ssm get-parameter* --with-decryption", Does::PrintsSecret),
            ("configure get ~*secret*|*token*", Does::PrintsSecret),
            ("configure export-credentials", Does::PrintsSecret),
            (
                "ecr|sts|iam get-login-password|get-session-token|assume-role|create-access-key",
                Does::PrintsSecret,
            ),
            ("route53 change-resource-record-sets ~*DELETE*", DESTROY),
            ("cloudformation deploy --no-execute-changeset", Does::Nothing),
            ("secretsmanager put-secret-value|update-secret", HOSTED_SECRET),
            ("ssm put-parameter --overwrite", HOSTED_SECRET),
            (
                "* delete-*|terminate-*|batch-delete-*|purge-*|deregister-*|stop-instances|stop-db-*|schedule-key-deletion",
                DESTROY,
            ),
            ("cloudformation|deploy deploy|create-deployment|update-stack", DEPLOY),
            ("lambda|ecs update-function-code|update-service", DEPLOY),
            ("rds-data|athena|redshift-data *", Does::Sql),
        ],
        "gcloud" | "gsutil" => &[
            ("secrets versions access", Does::PrintsSecret),
            ("auth ** print-*-token", Does::PrintsSecret),
            ("** ssh --command", Does::RunsThere("--command")),
            ("** list|describe|ls|read|ssh", Does::Nothing),
            ("sql backups restore", RESET),
            ("** delete|rm|rb|destroy", DESTROY),
            ("** rsync -d|--delete-unmatched-destination-objects !-n", DESTROY),
            ("** cp|mv|rsync", Does::Uploads),
            ("** deploy !--no-promote|--no-traffic", DEPLOY),
            ("compute instances stop|reset", DESTROY),
        ],
        "bq" => &[("rm", DESTROY), ("query", Does::Sql)],
        "az" | "azd" => &[
            ("keyvault secret show|download", Does::PrintsSecret),
            ("account get-access-token", Does::PrintsSecret),
            ("** keys list", Does::PrintsSecret),
            ("** show-connection-string|create-for-rbac", Does::PrintsSecret),
            ("vm run-command invoke", Does::RunsThere("--scripts")),
            ("keyvault secret set", HOSTED_SECRET),
            ("** list|show|what-if", Does::Nothing),
            ("** delete|delete-batch|purge|down|deallocate", DESTROY),
            ("deployment * create --mode=Complete|complete", APPLY),
            ("** deploy|up", DEPLOY),
            ("storage blob upload", Does::Uploads),
        ],
        "ansible" => &[
            ("--check|-C", Does::Nothing),
            ("~*state=absent*", DESTROY),
            ("!-m|--module-name", Does::RunsThere("-a --args")),
            ("-m|--module-name=*shell|*command|*raw", Does::RunsThere("-a --args")),
        ],
        "stripe" => &[("config --list", Does::PrintsSecret), ("", Does::ByVerbs)],
        "restic" | "borg" => &[("forget|prune|delete !-n", DESTROY)],
        "pastebinit" | "wgetpaste" => &[("", Does::Shares)],
        "croc" | "wormhole" | "ffsend" => &[("send|upload", Does::Shares)],
        "rclone" | "mc" | "s3cmd" => &[("delete|deletefile|purge|rm|rb|del !-n", DESTROY)],
        "vault" | "bao" => &[
            ("** delete|destroy|disable", HOSTED_SECRET),
            ("kv put", HOSTED_SECRET),
            ("kv get", Does::PrintsSecret),
            ("read|print", Does::PrintsSecret),
        ],
        "doppler" | "infisical" => &[
            ("secrets set|delete|upload", HOSTED_SECRET),
            ("secrets|export !--only-names", Does::PrintsSecret),
            ("configure get token", Does::PrintsSecret),
            ("* delete", DESTROY),
        ],
        _ => return None,
    })
}
