//! The Maven plugins that must not see an instrumented copy.

/// Properties that switch a plugin off.
const SKIPS: [&str; 23] = [
    // These would reject the probes, or rewrite the files that hold them.
    "checkstyle.skip",
    "pmd.skip",
    "cpd.skip",
    "spotbugs.skip",
    "findbugs.skip",
    "spotless.check.skip",
    "spotless.apply.skip",
    "formatter.skip",
    "fmt.skip",
    "impsort.skip",
    "prettier.skip",
    "spring-javaformat.skip",
    "editorconfig.skip",
    "rat.skip",
    "license.skip",
    // These would take the probes for calls outside the platform, or for a change of interface.
    "animal.sniffer.skip",
    "forbiddenapis.skip",
    "modernizer.skip",
    "japicmp.skip",
    "revapi.skip",
    // These would hand instrumented jars to other builds.
    "maven.install.skip",
    "maven.deploy.skip",
    // This would take the tests' results from an earlier run.
    "maven.build.cache.skipCache",
];

/// System properties, which every version of Maven hands to its plugins.
pub fn options() -> String {
    SKIPS.map(|name| format!("-D{name}=true")).join(" ")
}
