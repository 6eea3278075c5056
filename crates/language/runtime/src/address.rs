//! URLs as messages and files may show them.

/// A URL without its user, its password and its query, any of which may be a secret.
///
/// It works on the text, because a URL that does not parse is the likeliest to be in a message.
pub fn redact_url(url: &str) -> String {
    let slashes = ['/', '\\'];
    let after_scheme = url.split_once(':').map(|it| it.1).filter(|it| it.starts_with(slashes));
    let rest = after_scheme.unwrap_or(url).trim_start_matches(slashes);
    let scheme = &url[..url.len() - rest.len()];
    // A password may hold any character, so all up to the last `@` may be one.
    let (user, rest) = match rest.rsplit_once('@') {
        // What follows it may be a part of the query as well as the host.
        Some((before, _)) if before.contains(['?', '#']) => return format!("{scheme}..."),
        Some((before, _)) if before.ends_with('/') && !before.contains([':', '@']) => ("", rest),
        Some((before, after)) if before.contains(slashes) => ("...@", after),
        Some((_, after)) => ("", after),
        None => ("", rest),
    };
    match rest.find(['?', '#']) {
        Some(at) => format!("{scheme}{user}{}...", &rest[..=at]),
        None => [scheme, user, rest].concat(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_part_of_a_secret_is_shown() {
        for (url, shown) in [
            ("http://bob:pw@host/a?key=1", "http://host/a?..."),
            ("http://bob:p@w@host/a", "http://host/a"),
            ("http://bob:12/pw@host/a", "http://...@host/a"),
            ("http://bob:p@w/x@host/a", "http://...@host/a"),
            ("http://to/ken@host/a", "http://...@host/a"),
            ("http://bob:12#pw@host/a", "http://..."),
            ("http://host/a?key=p@w", "http://..."),
            ("https://host/@scope/a", "https://host/@scope/a"),
        ] {
            assert_eq!(super::redact_url(url), shown);
        }
    }
}
