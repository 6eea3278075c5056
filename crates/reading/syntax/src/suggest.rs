/// The one of `candidates` that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let max_edits = (name.chars().count() / 3).clamp(1, 3);
    (candidates.into_iter())
        .filter(|candidate| {
            name.len() < 100 && candidate.len().abs_diff(name.len()) <= 4 * max_edits
        })
        .map(|it| (strsim::osa_distance(&name.to_lowercase(), &it.to_lowercase()), it))
        .filter(|&(edits, _)| edits <= max_edits && edits < name.chars().count())
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}
