"""Currencies: their ISO 4217 codes, and the signs and names that are printed for them."""

import re

_CODES = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN
    BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS
    GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW
    KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN
    NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK
    SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES
    VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
CODES = frozenset(_CODES.split())
# The codes that are looked for on a page. The others are too often words, such as ALL and CUP.
_USUAL_CODES = """
    AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK DZD EGP EUR GBP GHS HKD HRK HUF IDR ILS
    INR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NPR NZD OMR PHP PKR PLN QAR RON RSD RUB
    SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF XOF XPF ZAR
"""
# Signs that stand for several currencies are mapped to themselves, and the country decides.
SIGNS = {code: code for code in _USUAL_CODES.split()} | {
    "€": "EUR", "Eur": "EUR", "eur": "EUR", "EURO": "EUR", "EUROS": "EUR", "Euro": "EUR",
    "Euros": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB",
    "₺": "TRY", "TL": "TRY", "₪": "ILS", "₫": "VND", "₱": "PHP", "₦": "NGN", "₴": "UAH", "฿": "THB",
    "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Lei": "RON", "LEI": "RON", "Fr.": "CHF",
    "SFr.": "CHF", "Rp": "IDR", "Rp.": "IDR", "RM": "MYR", "RMB": "CNY", "元": "CNY", "円": "JPY",
    "¥": "JPY", "DT": "TND", "DH": "MAD", "Dhs": "MAD", "R$": "BRL", "US$": "USD", "U$S": "USD",
    "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "S$": "SGD", "HK$": "HKD", "NZ$": "NZD",
    "MX$": "MXN", "NT$": "TWD", "$": "$", "kr": "kr", "kr.": "kr", "Kr": "kr", "Rs": "Rs",
    "Rs.": "Rs",
}  # fmt: skip
_SYMBOLS = "".join(sign for sign in SIGNS if not sign[0].isalpha())
_NAMES = sorted((sign for sign in SIGNS if sign[0].isalpha()), key=len, reverse=True)
# A pattern for any of them. The first lookahead spares most places the long list of names.
SIGN = (
    rf"[{_SYMBOLS}]|(?<![^\W\d])(?=[{''.join(sorted({name[0] for name in _NAMES}))}])"
    rf"(?:{'|'.join(map(re.escape, _NAMES))})(?![^\W\d])"
)
THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
# Those whose prices are often printed with other than two decimals.
NO_CENTS = THREE_DECIMALS | {"CLP", "COP", "CZK", "HUF", "IDR", "INR", "ISK", "JPY", "KRW", "VND"}
