"""Invoices and receipts in random layouts, languages and notations, each with its true values."""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from stdnum import iban

CENT = Decimal("0.01")
WIDTH, HEIGHT = 595, 842

# For each language: its labels, with alternatives after a bar, and its parties and goods.
LANGUAGES = {
    "en": {
        "title": "INVOICE|Tax Invoice|Invoice",
        "credit": "CREDIT NOTE|Credit Memo",
        "number": "Invoice No.|Invoice number|Invoice #|Document No|Inv. No",
        "date": "Invoice date|Date|Date of issue|Issued on",
        "due_date": "Due date|Payment due|Pay by",
        "order_number": "Your order|PO Number|Order No.",
        "other": "Customer No.|Account number|Delivery note",
        "buyer": "Bill to|Invoice to|Customer|Sold to",
        "columns": "Description;Qty;Unit price;VAT;Amount|Item;Quantity;Rate;Tax;Total",
        "subtotal": "Subtotal|Items total",
        "discount": "Discount|Less discount",
        "shipping": "Shipping|Carriage|Postage and packing",
        "net": "Net amount|Total excl. VAT|Total net|Total before tax",
        "tax": "VAT {}|VAT at {}|{} VAT",
        "total": "Total|Total incl. VAT|Invoice total|Grand Total|TOTAL GBP",
        "paid": "Deposit received|Amount paid|Payments",
        "amount_due": "Balance due|Amount due|Total to pay",
        "till": "TOTAL;Cash;Change;incl. VAT {}",
        "page": "Page {} of {}",
        "carry": "Carried forward",
        "tax_id": "VAT No. GB980780684",
        "supplier": "Harbour Lane Tools Ltd;14 Quay Road;Bristol BS1 4DB",
        "customer": "Moss & Finch Limited;7 Mill Street;Leeds LS2 8PA",
        "goods": "Oak shelf|Cable ties, black|Installation work|Paint, 5 litres|Safety gloves",
        "months": "January February March April May June July August September",
        "rates": "20 5",
    },
    "de": {
        "title": "Rechnung|RECHNUNG",
        "credit": "Gutschrift|Stornorechnung",
        "number": "Rechnungsnummer|Rechnungs-Nr.|Beleg-Nr.|Rechnung Nr.",
        "date": "Rechnungsdatum|Datum|Belegdatum",
        "due_date": "Fällig am|Zahlbar bis|Fälligkeitsdatum",
        "order_number": "Ihre Bestellung|Bestellnummer|Auftrags-Nr.",
        "other": "Kundennummer|Lieferschein-Nr.|Kunden-Nr.",
        "buyer": "Rechnungsadresse|Rechnungsempfänger",
        "columns": "Bezeichnung;Menge;Einzelpreis;MwSt.;Gesamt|Artikel;Anzahl;Preis;USt.;Betrag",
        "subtotal": "Zwischensumme|Warenwert",
        "discount": "Rabatt|abzüglich Nachlass",
        "shipping": "Versandkosten|Fracht",
        "net": "Nettobetrag|Summe netto|Gesamt ohne MwSt.|Gesamtbetrag netto",
        "tax": "zzgl. {} MwSt.|Umsatzsteuer {}|USt. {}",
        "total": "Gesamtbetrag|Rechnungsbetrag|Summe brutto|Endbetrag|Gesamt inkl. MwSt.",
        "paid": "Anzahlung|Bereits bezahlt",
        "amount_due": "Zu zahlen|Offener Betrag|Zahlbetrag",
        "till": "SUMME EUR;Gegeben Bar;Rückgeld;enthaltene MwSt {}",
        "page": "Seite {} von {}",
        "carry": "Übertrag",
        "tax_id": "USt-IdNr.: DE136695976",
        "supplier": "Nordlicht Werkzeuge GmbH;Hafenstraße 14;20359 Hamburg",
        "customer": "Brandt & Söhne KG;Mühlenweg 7;04109 Leipzig",
        "goods": "Eichenregal|Kabelbinder, schwarz|Montage vor Ort|Wandfarbe 5 Liter|Handschuhe",
        "months": "Januar Februar März April Mai Juni Juli August September",
        "rates": "19 7",
    },
    "fr": {
        "title": "FACTURE|Facture",
        "credit": "AVOIR|Note de crédit",
        "number": "Facture n°|N° de facture|Numéro|Réf. facture",
        "date": "Date|Date de facture|Date d'émission|Émise le",
        "due_date": "Échéance|Date d'échéance|À régler avant le",
        "order_number": "Commande n°|Votre commande",
        "other": "Code client|N° client",
        "buyer": "Client|Adresse de facturation|Facturé à",
        "columns": "Désignation;Qté;P.U. HT;TVA;Total HT|Libellé;Quantité;Prix;TVA;Montant",
        "subtotal": "Sous-total",
        "discount": "Remise",
        "shipping": "Frais de port|Livraison",
        "net": "Total HT|Montant HT|Total hors taxes|Net HT",
        "tax": "TVA {}|TVA à {}|Montant TVA ({})",
        "total": "Total TTC|Montant TTC|TOTAL T.T.C.",
        "paid": "Acompte versé|Déjà réglé",
        "amount_due": "Net à payer|Reste à payer|Solde dû",
        "till": "TOTAL TTC;Espèces;Rendu;dont TVA {}",
        "page": "Page {} / {}",
        "carry": "À reporter",
        "tax_id": "TVA intracommunautaire : FR40303265045",
        "supplier": "Ateliers du Port SARL;14 rue des Docks;44000 Nantes",
        "customer": "Maison Lefèvre SAS;7 avenue du Moulin;69003 Lyon",
        "goods": "Étagère en chêne|Colliers noirs|Pose sur site|Peinture 5 litres|Gants",
        "months": "janvier février mars avril mai juin juillet août septembre",
        "rates": "20 5.5",
    },
    "es": {
        "title": "FACTURA|Factura",
        "credit": "FACTURA RECTIFICATIVA|Nota de crédito",
        "number": "Factura Nº|Número de factura|Nº Factura|Número",
        "date": "Fecha|Fecha de factura|Fecha de emisión",
        "due_date": "Vencimiento|Fecha de vencimiento",
        "order_number": "Pedido|Nº de pedido",
        "other": "Código cliente|Nº cliente",
        "buyer": "Cliente|Facturar a|Datos del cliente",
        "columns": "Concepto;Cantidad;Precio;IVA;Importe|Descripción;Uds.;P. unitario;IVA;Total",
        "subtotal": "Subtotal|Importe bruto",
        "discount": "Descuento|Dto.",
        "shipping": "Gastos de envío|Portes",
        "net": "Base imponible|Total sin IVA|Importe neto",
        "tax": "IVA {}|I.V.A. ({})|Cuota IVA {}",
        "total": "TOTAL|Total factura|Importe total|Total IVA incluido",
        "paid": "Anticipo|Pagado",
        "amount_due": "Pendiente de pago|Total a pagar",
        "till": "TOTAL;Efectivo;Cambio;IVA {} incluido",
        "page": "Página {} de {}",
        "carry": "Suma y sigue",
        "tax_id": "NIF: ESB58378431",
        "supplier": "Suministros del Puerto S.L.;Calle Mayor 14;46001 Valencia",
        "customer": "Talleres Molina S.A.;Avenida del Río 7;28013 Madrid",
        "goods": "Estante de roble|Bridas negras|Montaje en obra|Pintura 5 litros|Guantes",
        "months": "enero febrero marzo abril mayo junio julio agosto septiembre",
        "rates": "21 10",
    },
    "it": {
        "title": "FATTURA|Fattura",
        "credit": "NOTA DI CREDITO",
        "number": "Fattura n.|Numero fattura|Numero documento|N. fattura",
        "date": "Data|Data fattura|Data documento",
        "due_date": "Scadenza|Data di scadenza",
        "order_number": "Ordine n.|Vostro ordine",
        "other": "Codice cliente|Cod. cliente",
        "buyer": "Spett.le|Cliente|Destinatario",
        "columns": "Descrizione;Q.tà;Prezzo;IVA;Importo|Articolo;Quantità;P. unitario;IVA;Totale",
        "subtotal": "Totale merce|Subtotale",
        "discount": "Sconto",
        "shipping": "Spese di spedizione|Trasporto",
        "net": "Imponibile|Totale imponibile|Totale IVA esclusa",
        "tax": "IVA {}|Imposta {}|IVA al {}",
        "total": "Totale documento|Totale fattura|TOTALE",
        "paid": "Acconto|Già pagato",
        "amount_due": "Netto a pagare|Da pagare",
        "till": "TOTALE COMPLESSIVO;Pagamento contante;Resto;di cui IVA {}",
        "page": "Pagina {} di {}",
        "carry": "A riportare",
        "tax_id": "Partita IVA IT00743110157",
        "supplier": "Ferramenta del Molo S.r.l.;Via Garibaldi 14;16124 Genova",
        "customer": "Officine Bellini S.p.A.;Corso Italia 7;20122 Milano",
        "goods": "Mensola in rovere|Fascette nere|Montaggio|Vernice 5 litri|Guanti",
        "months": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre",
        "rates": "22 10",
    },
    "nl": {
        "title": "FACTUUR|Factuur",
        "credit": "Creditnota|CREDITFACTUUR",
        "number": "Factuurnummer|Factuurnr.|Factuur nr",
        "date": "Factuurdatum|Datum",
        "due_date": "Vervaldatum|Te betalen voor",
        "order_number": "Ordernummer|Uw bestelling",
        "other": "Klantnummer|Debiteurnummer",
        "buyer": "Factuuradres|Aan|Klant",
        "columns": "Omschrijving;Aantal;Prijs;Btw;Bedrag|Product;Aantal;Stukprijs;BTW;Totaal",
        "subtotal": "Subtotaal",
        "discount": "Korting",
        "shipping": "Verzendkosten",
        "net": "Totaal excl. btw|Bedrag exclusief BTW|Nettobedrag",
        "tax": "Btw {}|{} BTW|BTW ({})",
        "total": "Totaal|Totaal incl. btw|Factuurbedrag|Totaalbedrag",
        "paid": "Aanbetaling|Reeds betaald",
        "amount_due": "Te betalen|Nog te voldoen",
        "till": "TOTAAL;Contant;Wisselgeld;waarvan BTW {}",
        "page": "Pagina {} van {}",
        "carry": "Transport naar volgende pagina",
        "tax_id": "Btw-nummer: NL004495445B01",
        "supplier": "Havenzicht Gereedschap B.V.;Kadestraat 14;3011 AB Rotterdam",
        "customer": "Molenaar Bouw N.V.;Dorpsweg 7;9711 LM Groningen",
        "goods": "Eiken plank|Kabelbinders, zwart|Montage|Muurverf 5 liter|Handschoenen",
        "months": "januari februari maart april mei juni juli augustus september",
        "rates": "21 9",
    },
}


@dataclass
class Specimen:
    """`pages` holds each page's texts as (x, y, text, size, alignment), with y from the top."""

    pages: list[list[tuple]] = field(default_factory=lambda: [[]])
    fields: dict[str, str] = field(default_factory=dict)
    items: list[dict[str, str]] = field(default_factory=list)
    kind: str = "invoice"

    def put(self, x, y, text, size=9, align="left"):
        self.pages[-1].append((x, y, text, size, align))

    def replace(self, old, new):
        """Misprint the last text that holds `old`."""
        page, index = [(p, i) for p in self.pages for i, t in enumerate(p) if old in t[2]][-1]
        x, y, text, *rest = page[index]
        page[index] = x, y, text.replace(old, new), *rest

    def drawings(self):
        """For `tests.printing.typeset`."""

        def draw(canvas, page):
            for x, y, text, size, align in page:
                canvas.setFont("Helvetica", size)
                write = {"left": canvas.drawString, "right": canvas.drawRightString}
                write.get(align, canvas.drawCentredString)(x, HEIGHT - y, text)

        return [lambda canvas, page=page: draw(canvas, page) for page in self.pages]


def cents(number):
    return Decimal(number).quantize(CENT, ROUND_HALF_UP)


class _Printer:
    def __init__(self, seed, language):
        self.random = random.Random(seed)
        self.language = language or self.random.choice(list(LANGUAGES))
        self.words = LANGUAGES[self.language]
        self.specimen = Specimen()
        english = self.language == "en"
        self.group, self.mark = ",." if english else (self.random.choice([".", " ", ""]), ",")
        self.around = self.random.choice(
            ["£{}", "{} GBP"] if english else ["{} €", "€ {}", "{} EUR"]
        )
        self.day = date(2024, self.random.randint(1, 7), self.random.randint(1, 28))
        self.date_style = self.random.choice(["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y", "%Y-%m-%d", ""])
        self.name, *self.address = self.words["supplier"].split(";")
        self.specimen.fields = {
            "supplier": self.name,
            "date": self.day.isoformat(),
            "currency": "GBP" if english else "EUR",
        }

    def word(self, key):
        return self.random.choice(self.words[key].split("|"))

    def figure(self, number):
        return f"{number:,}".translate({ord(","): self.group, ord("."): self.mark})

    def money(self, number):
        return self.around.format(self.figure(number))

    def date(self, day):
        month = self.words["months"].split()[day.month - 1]
        return day.strftime(self.date_style) or f"{day.day} {month} {day.year}"

    def lines(self, x, y, texts, size=9, align="left"):
        for index, text in enumerate(texts):
            self.specimen.put(x, y + index * (size + 3), text, size, align)

    def goods(self, count, rates, most=400):
        for _ in range(count):
            quantity = self.random.choice([1, 1, 2, 3, 12])
            price = Decimal(self.random.randint(120, most * 100)).scaleb(-2)
            item = self.word("goods"), quantity, price, self.random.choice(rates), quantity * price
            names = "description", "quantity", "unit_price", "tax_rate", "amount"
            self.specimen.items.append(dict(zip(names, map(str, item), strict=True)))
            yield item


def invoice(seed, language=None, item_count=None, kind=None):
    printer = _Printer(seed, language)
    chance = printer.random
    printer.specimen.kind = kind or ("credit_note" if chance.random() < 0.12 else "invoice")
    _parties(printer)
    y = _references(printer)
    rates = [Decimal(rate) for rate in printer.words["rates"].split()][: chance.choice([1, 1, 2])]
    y, bases = _items(printer, y, item_count or chance.choice([1, 2, 3, 5, 8, 40]), rates)
    _sums(printer, y + 20, bases)
    account = "DE00" + "".join(chance.choices("0123456789", k=18))
    account = account[:2] + iban.calc_check_digits(account) + account[4:]
    tax_id = printer.words["tax_id"]
    printer.specimen.fields |= {"iban": account, "supplier_tax_id": tax_id.split()[-1]}
    count = len(printer.specimen.pages)
    for number, page in enumerate(printer.specimen.pages, 1):
        page.append((50, 795, tax_id, 7, "left"))
        page.append((545, 795, f"IBAN {iban.format(account)}", 7, "right"))
        if seed % 3:
            page.append((297, 815, printer.words["page"].format(number, count), 7, "centre"))
    return printer.specimen


def _parties(printer):
    chance, put = printer.random, printer.specimen.put
    x, align = chance.choice([(50, "left"), (545, "right"), (297, "centre")])
    put(x, 55, printer.name, chance.choice([9, 12, 16]), align)
    printer.lines(x, 70, [*printer.address, "Tel. 0123 456789"], 8, align)
    buyer, x = printer.words["customer"].split(";"), chance.choice([50, 340])
    if chance.random() < 0.6:
        put(x, 143, printer.word("buyer") + chance.choice(["", ":"]))
    else:
        put(x, 140, " · ".join([printer.name, *printer.address]), 6)
    printer.lines(x, 157, buyer, 10)
    printer.specimen.fields |= {"buyer": buyer[0], "supplier_address": ", ".join(printer.address)}


def _references(printer):
    chance, specimen = printer.random, printer.specimen
    serial, due = chance.randint(101, 9999), printer.day + timedelta(chance.choice([14, 30]))
    number = chance.choice(["{}", "2024-{}", "RE{}", "F/24/{}", "INV-00{}"]).format(serial)
    order = str(chance.randint(45000000, 45999999))
    specimen.fields |= {"number": number, "order_number": order, "due_date": due.isoformat()}
    pairs = [
        (printer.word("number"), number),
        (printer.word("date"), printer.date(printer.day)),
        (printer.word("due_date"), printer.date(due)),
        (printer.word("order_number"), order),
        (printer.word("other"), str(chance.randint(10000, 99999))),
    ]
    chance.shuffle(pairs)
    specimen.put(50, 225, printer.word("title" if specimen.kind == "invoice" else "credit"), 16)
    style, x = chance.choice(["inline", "aligned", "across"]), chance.choice([50, 340])
    for index, (label, value) in enumerate(pairs):
        if style == "across":
            printer.lines(50 + 100 * index, 255, [label, value], 8)
        elif style == "aligned":
            specimen.put(x, 245 + 12 * index, label)
            specimen.put(x + 205, 245 + 12 * index, value, align="right")
        else:
            specimen.put(x, 245 + 12 * index, f"{label}: {value}")
    return 330


def _items(printer, y, count, rates):
    chance, specimen = printer.random, printer.specimen
    headings = printer.word("columns").split(";")
    columns = chance.choice([(50, 310, 400, 455, 545), (110, 90, 400, 455, 545)])
    figure = chance.choice([printer.figure, printer.money])
    bases = dict.fromkeys(rates, Decimal(0))

    def row(cells):
        for index, (x, text) in enumerate(zip(columns, cells, strict=True)):
            specimen.put(x, y, text, align="right" if index else "left")

    row(headings)
    for name, quantity, price, rate, amount in printer.goods(count, rates):
        if y > 740:
            y += 16
            row([printer.word("carry"), "", "", "", figure(sum(bases.values()))])
            specimen.pages.append([])
            y = 80
            row(headings)
        y += 16
        row([name, str(quantity), figure(price), f"{printer.figure(rate)}%", figure(amount)])
        bases[rate] += amount
    return y, {rate: base for rate, base in bases.items() if base}


def _sums(printer, y, bases):
    chance, specimen = printer.random, printer.specimen
    rows, first = [], next(iter(bases))
    if chance.random() < 0.4:
        key, change = chance.choice(
            [("discount", -cents(bases[first] / 10)), ("shipping", cents(6.9))]
        )
        rows += [(printer.word("subtotal"), sum(bases.values())), (printer.word(key), change)]
        bases[first] += change
    taxes = {rate: cents(base * rate / 100) for rate, base in bases.items()}
    net, tax, label = sum(bases.values()), sum(taxes.values()), printer.word("tax")
    rows.append((printer.word("net"), net))
    rows += [(label.format(f"{printer.figure(rate)}%"), each) for rate, each in taxes.items()]
    rows.append((printer.word("total"), net + tax))
    specimen.fields |= {"net": str(net), "tax": str(tax), "total": str(net + tax)}
    if chance.random() < 0.25:
        paid = cents((net + tax) / 3)
        rows += [(printer.word("paid"), paid), (printer.word("amount_due"), net + tax - paid)]
        specimen.fields["amount_due"] = str(net + tax - paid)
    if y + 14 * len(rows) > 770:
        specimen.pages.append([])
        y = 80
    is_across, colon = len(rows) < 5 and chance.random() < 0.3, chance.choice(["", ":"])
    x, align = chance.choice([(330, "left"), (460, "right"), (50, "left")])
    for index, (label, amount) in enumerate(rows):
        if is_across:
            printer.lines(
                545 - 120 * (len(rows) - index - 1),
                y + 10,
                [label, printer.money(amount)],
                9,
                "right",
            )
        else:
            specimen.put(x, y + 14 * index, label + colon, align=align)
            specimen.put(545, y + 14 * index, printer.money(amount), align="right")


def receipt(seed, language=None):
    """A till's receipt, whose prices include the tax."""
    printer = _Printer(seed, language)
    chance, specimen = printer.random, printer.specimen
    specimen.kind = "receipt"
    rate = Decimal(printer.words["rates"].split()[0])
    printer.lines(150, 50, [printer.name, *printer.address, "Tel. 0123 456789"], 9, "centre")
    rows, total = [], Decimal(0)
    for name, quantity, price, _, amount in printer.goods(chance.randint(1, 7), [rate], most=20):
        if quantity > 1:
            rows += [
                (name, ""),
                (f"  {quantity} x {printer.figure(price)}", printer.figure(amount)),
            ]
        else:
            rows.append((name, printer.figure(amount)))
        total += amount
    tax, cash = cents(total * rate / (100 + rate)), cents((total // 10 + 1) * 10)
    labels = printer.words["till"].format(f"{rate}%").split(";")
    rows += zip(labels, map(printer.money, (total, cash, cash - total, tax)), strict=True)
    rows.append((f"{printer.date(printer.day)} 14:32", "0412"))
    for index, (left, right) in enumerate(rows):
        specimen.put(50, 115 + 12 * index, left)
        specimen.put(250, 115 + 12 * index, right, align="right")
    specimen.fields |= {"total": str(total), "tax": str(tax), "net": str(total - tax)}
    specimen.items = [
        {name: item[name] for name in ("description", "amount")} for item in specimen.items
    ]
    return specimen
