//! Costs and counts, as exact decimals.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// Together these leave room to add ten million of the largest amounts without rounding.
const MAX_AMOUNT: u32 = 1_000_000_000;
const MAX_PLACES: u32 = 12;

/// A cost or a count of units. It is never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Amount(Decimal);

impl Amount {
    pub fn get(self) -> Decimal {
        self.0
    }
}

impl std::str::FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Programs print small costs as 1.5e-05.
        let number = Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text));
        let number = number.map_err(|_| "it must be a plain number, such as 0.25")?;
        if number.is_sign_negative() || number > MAX_AMOUNT.into() {
            return Err(format!("it must lie between 0 and {MAX_AMOUNT}"));
        }
        // Digits beyond these are the noise of a float, as in 0.30000000000000004.
        Ok(Self(number.round_dp(MAX_PLACES).normalize()))
    }
}

impl TryFrom<String> for Amount {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_a_bounded_number_that_is_not_negative() {
        for (text, read) in [("1.5e-05", "0.000015"), ("0.30000000000000004", "0.3"), ("12", "12")] {
            assert_eq!(text.parse::<Amount>().unwrap().get().to_string(), read);
        }
        for text in ["-1", "-1e-3", "1e20", "NaN", "", "1,5", "$2"] {
            assert!(text.parse::<Amount>().is_err(), "{text}");
        }
    }
}
