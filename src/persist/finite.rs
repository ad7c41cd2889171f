//! Finding NaN and infinity, which JSON would turn into `null` without a word.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// Fails if the model's JSON form would hold a number that is not finite.
pub(super) fn check<M: Serialize + ?Sized>(model: &M) -> Result<(), Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    model.serialize(&mut rmp_serde::Serializer::new(&mut bytes).with_human_readable())?;
    rmp_serde::from_slice::<Finite>(&bytes)?;
    Ok(())
}

/// Any value whose numbers are all finite.
struct Finite;

impl<'de> Deserialize<'de> for Finite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E: de::Error>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Finite {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64)
    );
    accept!(visit_str(&str), visit_bytes(&[u8]));

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        let refusal = || E::custom(format_args!("JSON cannot hold {value}, so use MessagePack"));
        value.is_finite().then_some(self).ok_or_else(refusal)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        while entries.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
