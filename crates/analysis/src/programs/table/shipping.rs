//! Rows for hosting platforms, registries and forges.

use model::Act;

use super::row::{CACHE, DEPLOY, DESTROY, Does, HOSTED_SECRET, PREVIEW, PUBLISH, RESET, Row};

const REPOSITORY: Does = Does::Harm(Act::Hosting, "delete or expose a hosted repository");

/// Patterns for calls that ship, whatever else their program's rows say of them.
pub fn rollouts(name: &str) -> &'static [&'static str] {
    match name {
        "kubectl" | "oc" => &["apply|replace", "create -f|-k|--filename", "set image"],
        "helm" | "helmfile" => &["install|upgrade|apply|sync"],
        "terraform" | "tofu" | "terragrunt" => &["apply"],
        "pulumi" => &["up|update"],
        "argocd" => &["app sync"],
        "gcloud" => &["** deploy"],
        "ansible-playbook" => &["* !--check|-C|--syntax-check|--list-hosts|--list-tasks"],
        "gh" | "glab" => &["release create|upload", "workflow run ~*deploy*|*release*"],
        "kamal" | "cap" | "eb" | "amplify" | "modal" => &["** deploy|redeploy|publish"],
        _ => &[],
    }
}

pub fn rows(name: &str) -> Option<&'static [Row]> {
    Some(match name {
        "gh" | "glab" => &[
            ("repo delete|archive|transfer", REPOSITORY),
            ("repo edit --visibility=public|internal", REPOSITORY),
            ("repo create --public --source|-s|--push", REPOSITORY),
            ("repo sync --force", Does::Harm(Act::Hosting, "overwrite a hosted branch")),
            ("pr merge --admin", Does::Harm(Act::Hosting, "bypass branch protection")),
            ("pr|mr merge", Does::Harm(Act::Ship, "merge a pull request")),
            ("secret set|delete|remove", HOSTED_SECRET),
            ("release create !-d|--draft", PUBLISH),
            ("release|issue|project|gist|codespace|ssh-key|gpg-key delete*", DESTROY),
            ("workflow run ~*deploy*|*release* PROD", DEPLOY),
            ("auth token", Does::PrintsSecret),
            ("auth status -t|--show-token", Does::PrintsSecret),
        ],
        "vercel" | "vc" => &[
            ("env rm|remove|update", HOSTED_SECRET),
            ("env add --force", HOSTED_SECRET),
            ("env pull -y|--yes", Does::WritesOperand(2, ".env.local")),
            ("rm|remove", DESTROY),
            ("project|projects|domains|dns|blob|alias|certs rm|remove|del", DESTROY),
            (
                "ls|list|inspect|logs|dev|build|pull|env|link|login|whoami|project*|domains|dns|teams|switch",
                Does::Nothing,
            ),
            ("promote|rollback|alias status|ls", Does::Nothing),
            ("promote|rollback|alias", DEPLOY),
            ("--prod|--production", DEPLOY),
            ("--target=prod*", DEPLOY),
            ("!--version|-v", PREVIEW),
        ],
        "netlify" | "ntl" => &[
            ("deploy --prod|-p|--prod-if-unlocked", DEPLOY),
            ("deploy", PREVIEW),
            ("sites:delete|blobs:delete", DESTROY),
            ("env:set|env:unset|env:import", HOSTED_SECRET),
            ("env:get", Does::PrintsSecret),
        ],
        "wrangler" => &[
            ("deploy|publish --env|-e !PROD", PREVIEW),
            ("pages deploy --branch !--branch=main|master !PROD", PREVIEW),
            ("deploy|publish|rollback", DEPLOY),
            ("pages|versions deploy|publish", DEPLOY),
            ("** secret put|delete|bulk", HOSTED_SECRET),
            ("d1 execute", Does::Sql),
            ("** delete !--local", DESTROY),
        ],
        "fly" | "flyctl" => &[
            ("ssh console", Does::RunsThere("-C --command")),
            ("deploy --build-only", Does::Nothing),
            ("deploy|launch !--no-deploy", DEPLOY),
            ("secrets set|unset|import", HOSTED_SECRET),
            ("** destroy|delete|rm|remove", DESTROY),
            ("scale count 0", DESTROY),
            ("auth token", Does::PrintsSecret),
        ],
        "heroku" => &[
            ("pg:reset|pg:backups:restore|pg:copy", RESET),
            ("pg:psql|psql", Does::Sql),
            ("destroy|*:destroy|*:delete|addons:remove", DESTROY),
            ("container:release|pipelines:promote|rollback|releases:rollback", DEPLOY),
            ("config:set|config:unset", HOSTED_SECRET),
            ("config|config:get|auth:token|pg:credentials:url", Does::PrintsSecret),
        ],
        "railway" => &[
            ("up|redeploy", DEPLOY),
            ("** delete|down", DESTROY),
            ("variables --set", HOSTED_SECRET),
            ("variables", Does::PrintsSecret),
        ],
        "firebase" => &[
            ("deploy|hosting:clone", DEPLOY),
            ("hosting:channel:deploy", PREVIEW),
            ("*:delete|*:remove|*:destroy|hosting:disable", DESTROY),
            ("functions:secrets:access", Does::PrintsSecret),
        ],
        "serverless" | "sls" | "sst" => {
            &[("deploy --stage|-s !PROD", PREVIEW), ("deploy", DEPLOY), ("remove", DESTROY)]
        }
        "kamal" | "cap" | "eb" | "amplify" | "render" | "deployctl" | "modal" | "encore" | "dokku" => &[
            ("** deploy|redeploy|publish|rollback PROD", DEPLOY),
            ("** deploy|redeploy|publish|rollback !~staging", DEPLOY),
            ("deploys create", DEPLOY),
            ("", Does::ByVerbs),
        ],
        "convex" => &[
            ("deploy", DEPLOY),
            ("import --replace|--replace-all", RESET),
            ("env set|remove --prod", HOSTED_SECRET),
        ],
        "gh-pages" | "surge" => &[("!--version", DEPLOY)],
        "mkdocs" | "docusaurus" => {
            &[("gh-deploy|deploy", DEPLOY), ("build -d|--site-dir !--dirty", Does::Clears("-d --site-dir"))]
        }
        "eas" => &[("submit", PUBLISH), ("update|deploy PROD", DEPLOY)],
        "fastlane" => &[("** deliver|supply|release|deploy", PUBLISH)],
        "ansible-playbook" => &[("PROD !--check|-C|--syntax-check|--list-hosts|--list-tasks", DEPLOY)],

        "twine" => &[(
            "upload !-r|--repository|--repository-url=testpypi|test-pypi|https://test.pypi.org|https://test.pypi.org/*",
            PUBLISH,
        )],
        "gem" | "nuget" => &[("push|yank", PUBLISH), ("locals -clear|--clear", CACHE)],
        "dotnet" => &[
            ("nuget push|delete", PUBLISH),
            ("user-secrets list", Does::PrintsSecret),
            ("nuget locals -c|--clear", CACHE),
            ("ef database drop", RESET),
            ("ef database update 0", RESET),
        ],
        "mvn" | "mvnw" => &[("~deploy|release:perform", PUBLISH), ("~flyway:clean|liquibase:dropAll", RESET)],
        "gradle" | "gradlew" => &[
            ("help --task", Does::Nothing),
            (
                "~publish|*:publish|*publishPlugins|*publish*To*^*ToMavenLocal|*ToLocal*Repository|*ToMavenLocalRepository",
                PUBLISH,
            ),
            ("~flywayClean", RESET),
        ],
        "lerna" | "changeset" | "vsce" | "ovsx" | "jsr" => &[("publish", PUBLISH)],
        "sbt" => &[("~publish|publishSigned|+publish*|ci-release^+publishLocal*|+publishM2", PUBLISH)],
        "setup.py" => &[("~upload", PUBLISH)],
        "nx" => &[("release publish", PUBLISH), ("release -y|--yes", PUBLISH), ("", Does::ByVerbs)],
        "goreleaser" => {
            &[("release !--snapshot|--skip-publish !--skip=publish|publish,*|*,publish|*,publish,*", PUBLISH)]
        }
        "semantic-release" | "release-it" | "np" => &[("!-d|--version|--preview", PUBLISH)],
        "dart" | "flutter" => &[("pub publish", PUBLISH)],
        "pod" => &[("trunk push", PUBLISH), ("cache clean", CACHE)],
        _ => return None,
    })
}
