"""The words that invoices print, by the concepts that they stand for.

A label is understood from its words, so "Total excl. VAT", "Summe ohne MwSt." and "Totaal zonder
btw" need no entries of their own. A key may name several concepts. An entry may be a phrase, joined
by underscores. Case, accents, spaces and points do not matter. English, German, French, Spanish,
Italian and Dutch are covered, and the usual labels of Portuguese, Catalan, Polish, Czech, Romanian,
the Nordic languages, Malay and Indonesian.
"""

WORDS = {
    # Kinds of document.
    "invoice": """invoice invoices inv bill tax_invoice billing_statement rechnung rechnungs rech
        rg re_nr faktura facture fact factura fra fattura fatt factuur faktuur fatura nota_fiscal
        lasku honorarnote note_d_honoraires nota_de_honorarios parcella declaratie facturii
        faktury faktur facturation facturacion fatturazione debit_note nota_de_debito""",
    "invoice number": "número_de_control folio_fiscal",
    "invoice on": "facture_du",  # without its accent, "dû" would make it a due date
    "document number": "documento_n doc_n ticket",
    "receipt": """receipt rcpt cash_bill cash_sale cash_sales sales_slip guest_check quittung
        kassenbon kassenbeleg kassenzettel kundenbeleg bon reçu ticket_de_caisse recibo ricevuta
        scontrino documento_commerciale kassabon kwitantie paragon kvitto kvittering resit struk
        cupom_fiscal factura_simplificada boleta tiquet cash_memo cash_credit_memo kvitt
        salgskvittering""",
    "credit": """credit_note credit_memo credit_invoice adjustment_note gutschrift stornorechnung
        rechnungskorrektur korrekturrechnung avoir note_de_crédit nota_de_crédito rectificativa
        factura_de_abono nota_di_credito nota_credito creditnota creditfactuur kreditnota
        kreditfaktura korygująca dobropis""",
    "proforma": "proforma",
    "annex": "annex appendix attachment anlage anhang annexe anexo allegato bijlage",
    "other_document": """quote quotation estimate purchase_order order_confirmation order_form
        sales_order delivery_note packing_slip packing_list bank_statement statement_of_account
        account_statement payslip pay_stub earnings_statement price_list remittance_advice
        bill_of_lading expense_report reminder angebot kostenvoranschlag auftragsbestätigung
        lieferschein kontoauszug mahnung zahlungserinnerung gehaltsabrechnung lohnabrechnung
        preisliste devis bon_de_commande bon_de_livraison relevé_de_compte bulletin_de_paie
        bulletin_de_salaire presupuesto cotización albarán orden_de_compra nómina extracto
        preventivo documento_di_trasporto conferma_d_ordine estratto_conto busta_paga offerte
        pakbon orderbevestiging inkooporder rekeningafschrift loonstrook aanmaning herinnering
        balance_sheet cash_flows income_statement annual_report bilanz jahresabschluss
        rental_agreement rental_contract lease_agreement tenancy_agreement mietvertrag
        kaufvertrag contrat_de_location contrato_de_alquiler contrato_de_arrendamiento
        contratto_di_noleggio contratto_di_locazione huurovereenkomst huurcontract""",
    "document": """document doc beleg dokument documento pièce comprobante comp folio slip
        transaction trans trn_no check chk statement nota compr""",
    # What a number or a date is of.
    "number": """number no nr num nbr nummer numéro número núm nro numer numarul n° # № ° id
        číslo nummret""",
    "reference": "reference ref referenz zeichen référence referencia riferimento rif referentie",
    "date": "date dated dt datum fecha data dato dátum tarikh tanggal päivämäärä",
    "issue": """issue issued ausstellung ausgestellt émission émise émis emisión expedición
        emitida emissione emessa emissão wystawienia vystavení emiterii""",
    "on": "vom du del le am van d_d on den il z_dnia din as_of",
    "order": """order po p_o purchase bestellung bestell bestellnr auftrag auftrags commande cde
        pedido orden ordine bestelling opdracht encomenda zamówienie comanda""",
    "customer bank": "account acct compte cuenta",
    "customer": """customer cust client member kunde kunden debitor cliente klant klanten
        debiteur debiteuren relatie klient""",
    "delivery": """delivery delivered ship shipped dispatch supply liefer lieferung leistung
        leistungs livraison prestation entrega consegna spedizione levering lever sprzedaży
        dostawy""",
    "delivery stay": """arrival departure check_in check_out anreise abreise arrivée départ
        llegada salida arrivo partenza aankomst vertrek""",
    "period": """period month zeitraum monat période periodo periode perioada desde hasta start
        end beginn valid gültig expires expiry exp since inicio thru through ends next prochain
        prochaine nächste nächster próxima próximo prossima prossimo volgende""",
    "related": """original_invoice ursprung ursprungs originale origine liée rectificada contract
        vertrag vertrags contrat contrato contratto policy project projekt booking buchung
        reservation tracking serial table tisch mesa tavolo tafel room zimmer terminal auth
        approval register reg registration hrb hra kvk siret siren rcs rea company_no co_no cae
        meter birth alt merchant org_nr org_no organisationsnummer offer offre oferta offerta""",
    "printed": "printed print gedruckt druck imprimé impreso stampato",
    "deadline": """due_date fällig fälligkeit fälligkeits fälligkeitstag zahlungsziel échéance
        date_limite vencimiento vto vence scadenza verval vervalt uiterlijk uiterste vencimento
        termin_płatności zahlungstermin splatnosti scadenta scadent förfallo forfalls forfall
        prélevé_le""",
    "until": "by until before bis avant jusqu_au antes entro voor vóór",
    "time": "time uhr uhrzeit zeit heure hora ora tijd",
    "page": "page pg seite blatt página pág pagina blad bladzijde strona sida side",
    # Sums.
    "total": """total totals tot ttl sum summe gesamt insgesamt totaux totale totali totaal
        totales suma razem totalt celkem jumlah yhteensä ukupno összesen toplam итого 合计 合計
        current_charges new_charges""",
    "total final": """grand_total endbetrag endsumme gesamtbetrag gesamtsumme total_général
        total_general gran_total totale_complessivo totale_documento eindtotaal eindbedrag
        totaalbedrag valor_total importe_total montant_total 价税合计""",
    "sub": """subtotal subttl subtot sub zwischensumme zwischentotal positionssumme warenwert
        sous_total subtotale subtotaal tussentotaal parziale totale_merce delsumma item_total
        items_total merchandise 小计 小計""",
    "amount": """amount amt value betrag beitrag wert montant somme importe monto valor importo
        valore bedrag waarde kwota wartość valoare belopp beløb částka line_total extended
        ext""",
    "net": "net nett netto netta neto nette nets líquido ohne_abzug",
    "gross": "gross brutto brut bruto",
    "base": """base basis taxable bemessungsgrundlage imponible imponibile gravado gravada
        grondslag assiette základ baza goods""",
    "tax": """tax taxes vat gst hst pst qst sst cgst sgst igst utgst cess mwst ust mehrwertsteuer
        umsatzsteuer steuer steuern tva taxe tps tvq iva igic igv itbis impuesto impuestos cuota
        imposta imposte btw omzetbelasting belasting imposto ptu dph moms mva alv pdv ppn kdv
        税额""",
    "incl": """incl inc including inclusive with inkl inklusive einschließlich mit compris
        comprise inclus incluse incluido incluidos con incluso inclusa compresa inclusief met
        after nach après""",
    "incl contained": """included includes include of_which enthalten enthaltene enthaltener
        enthält davon darin dont incluye di_cui waarvan w_tym varav herav""",
    "excl": """excl exc ex excluding exclusive excluded without pre exkl exklusive ohne hors sans
        sin excluido escluso esclusa senza exclusief zonder sem fără bez before_tax""",
    "incl tax": "ttc tvac toutes_taxes_comprises",
    "excl tax": "ht htva before_tax before_vat before_gst vor_steuern antes_de_impuestos",
    "rate": "rate satz taux tipo tasa aliquota alicuota tarief stawka cota %",
    "due": """due payable to_pay pay pay_this please_pay owing owed outstanding remit zu_zahlen
        zu_zahlender zu_bezahlen zahl zahlbar überweisen offen offener fälliger à_payer à_régler
        dû exigible a_pagar pendiente da_pagare a_pagare dovuto te_betalen te_voldoen openstaand
        do_zapłaty de_plată att_betala at_betale å_betale k_úhradě""",
    "balance": "balance bal saldo solde reste rest restbetrag restant",
    "paid": """paid payment payments tender tendered received deposit prepaid prepayment advance
        credits applied bezahlt gezahlt gegeben geg erhalten erhaltene zahlung zahlungen
        anzahlung anzahlungen payé réglé règlement paiement paiements acompte acomptes versé
        pagado pago entregado anticipo pagato pagamento acconto versato betaald betaling voldaan
        aanbetaling ontvangen zapłacono bayar bayaran""",
    "paid method": """cash card visa mastercard master amex american_express discover maestro
        debit credit_card eft eftpos paypal bar barzahlung bargeld karte kartenzahlung ec
        girocard kreditkarte espèces carte cb chèque efectivo tarjeta contanti contante carta
        bancomat elettronico contant pin pinnen bancontact dinheiro cartão gotówka karta kort
        tunai""",
    "change": """change chg rückgeld zurück wechselgeld rendu monnaie cambio vuelto devolución
        resto wisselgeld terug troco reszta kembali kembalian baki balance_to_return
        balance_returned""",
    "discount": """discount discounts disc dis coupon voucher rebate promo promotion less
        allowance rabatt nachlass abschlag abschläge abzüglich abzgl gutschein remise remises rem
        rabais réduction ristourne descuento descuentos dto desc_to bonificación bonif sconto
        sconti korting desconto rabat sleva diskon""",
    "charge": """shipping freight postage handling carriage surcharge fee fees charge charges
        service_charge svc sc s_h delivery_charge delivery_fee packing packaging duty levy
        versand versandkosten porto fracht verpackung zuschlag zuschläge gebühr gebühren port
        frais livraison transport timbre envío gastos portes recargo spese spedizione trasporto
        bollo cassa rivalsa contributo coperto verzendkosten verzending vracht toeslag kosten
        frete frakt delivery city_tax tourist_tax kurtaxe ortstaxe taxe_de_séjour
        tassa_di_soggiorno toeristenbelasting resort""",
    "tip": "tip tips gratuity trinkgeld pourboire propina mancia fooi",
    "round": """rounding round rounded rnd round_off rundung gerundet arrondi redondeo
        arrotondamento afronding öresavrundning avrundning pembulatan""",
    "withheld": """withholding withheld retention tds irpf isr retención retenido retenciones
        ritenuta retenue einbehalt""",
    "commission": "commission provision comisión commissione commissie",
    "previous": """previous prior past last opening vorheriger vorherige précédent ancien
        anterior precedente vorig vorige forderung""",
    "carry": """carried_forward brought_forward carry_over übertrag vortrag report à_reporter
        suma_y_sigue riporto a_riportare overdracht page_total""",
    # Amounts that are printed for information, and are no part of any sum.
    "aside": """savings saving saved save was points average avg suggested limit capital kapital
        stammkapital capitale sociale gespart ersparnis punkte économie économies indemnité
        pénalités ahorro puntos risparmio punti voordeel bespaard weight gewicht poids peso
        cashback""",
    "aside discount": "skonto escompte",  # for early payment, which is seldom taken off already
    # The headings of the items.
    "count": """quantity qty qnty quan qte units pcs pieces hours hrs days spots count menge
        anzahl anz stück stk stunden std quantité qté nombre_d_articles heures cantidad cant
        unidades uds horas quantità qta q_tà pezzi ore aantal uren stuks hoeveelheid quantidade
        qtd qtde ilość cantitate antal množství quant""",
    "price": """price cost mrp preis einzel ep prix pu tarif precio pvp prezzo prijs stukprijs
        preço cena preț pris harga""",
    "unit": "unit each uom einheit unitaire unité unitario unidad unità eenheid per stuk",
    "description": """description desc descr item items product products service services details
        particulars article articles activity beschreibung bezeichnung artikel produkt leistungen
        position désignation libellé produit produits prestations descripción concepto conceptos
        artículo artículos producto detalle descrizione articolo articoli prodotto prestazione
        omschrijving beschrijving artikelen descrição nazwa denumire beskrivning popis""",
    "code": "code sku pos ean gtin hsn sac art código cod codice line",
    # The parties.
    "supplier": """supplier seller vendor sold_by from bill_from billed_from issued_by remit_to
        remit_address pay_to payable_to provider lieferant verkäufer rechnungssteller
        leistungserbringer absender fournisseur vendeur émetteur prestataire proveedor emisor
        vendedor fornitore cedente mittente leverancier verkoper afzender fornecedor emitente
        sprzedawca furnizor dodavatel send_payment_to remittance_address make_checks_payable_to
        venduto_da vendu_par vendido_por verkauft_von verkocht_door rechnungsersteller aussteller
        rechnungsaussteller""",
    "buyer": """bill_to billed_to invoice_to invoiced_to sold_to issued_to buyer purchaser
        recipient billing_address invoice_address attn attention käufer empfänger
        rechnungsempfänger leistungsempfänger rechnungsadresse rechnungsanschrift auftraggeber
        acheteur destinataire facturé_à facturer_à adressé_à adresse_de_facturation facturar_a
        facturado_a comprador receptor destinatario dirección_de_facturación cessionario
        committente intestatario spett_le spettabile fatturare_a factuuradres factuur_aan t_a_v
        afnemer nabywca cumpărător odběratel billing_name guest_name gastname
        indirizzo_di_fatturazione señor_es señores apellido_y_nombre_razón_social""",
    "ship_to": """ship_to shipped_to deliver_to shipping_address delivery_address service_address
        consignee lieferadresse lieferanschrift warenempfänger adresse_de_livraison livré_à
        dirección_de_envío enviar_a destinazione afleveradres bezorgadres verzendadres
        indirizzo_di_spedizione envoyé_à""",
    "to": "to an aan à para",
    "salutation": "mr mrs ms herr herrn frau firma monsieur madame mme sr sra señor sig dhr mevr",
    "name": "name nom nombre nome naam razón_social denominazione ragione_sociale",
    "tax_id": """vat_id vat_no vat_number vat_reg vat_registration tax_id tax_no tax_number
        gst_id gst_no gst_reg gstin abn ein tin trn ust_id ust_idnr ust_id_nr ust_ident uid
        steuernummer steuer_nr st_nr umsatzsteuer_id identifikationsnummer mwst_nr n_tva no_tva
        numéro_de_tva intracommunautaire intracom nif cif rfc cuit ruc rut nit partita_iva p_iva
        codice_fiscale btw_nummer btw_nr btw_id cnpj nip cui dič""",
    "contact": """tel telephone phone ph fax mobile mob email mail web website www http https
        telefon fon téléphone tél teléfono tlf telefono telefoon contact kontakt""",
    "bank": """bank iban bic swift routing sort_code blz konto kontoinhaber bankverbindung
        sparkasse volksbank banque rib banco banca rekening""",
    "address": "address addr anschrift adresse dirección domicilio indirizzo adres sede",
    "street": """street st road rd avenue ave av blvd boulevard drive lane way highway hwy suite
        floor box plaza square straße strasse str weg platz allee gasse postfach rue chemin route
        quai impasse cedex calle avenida avda paseo carrer carretera via viale piazza corso
        straat laan plein gracht postbus rua ul jalan jln lot taman lorong place pl court terrace
        parkway pkwy""",
    "country": """germany deutschland allemagne alemania germania duitsland france frankreich
        francia frankrijk spain españa spanien espagne italy italia italien italie netherlands
        nederland niederlande pays_bas belgium belgië belgique belgien austria österreich
        switzerland schweiz suisse svizzera luxembourg ireland united_kingdom uk usa
        united_states canada portugal poland polska sweden sverige denmark norway india
        australia""",
    "legal_form": """ltd limited llc llp inc incorporated corp corporation co company plc pty pvt
        pte gmbh mbh ag kg ohg ug gbr e_v e_k a_g sarl sas sasu eurl sa snc sci sprl sl slu
        s_coop sa_de_cv srl srls spa bv nv vof bvba vzw ltda lda sp_z_o_o sro ab oy aps a_s sdn
        bhd s_b sdn_bhd berhad oü uab sia kft zrt d_o_o gie eirl scop scrl cvba e_u ges_mbh pllc
        s_l_l unipersonale""",
    "business": """restaurant restoran restaurante ristorante trattoria pizzeria cafe bistro
        brasserie hotel bakery bäckerei boulangerie market mart supermarket supermarché
        supermercado markt store stores shop pharmacy apotheke pharmacie farmacia enterprise
        enterprises trading hardware group holding solutions consulting systems technologies
        industries studio kedai grill kitchen bar pub diner deli inn""",
    "till": """cashier server guests pax till dine_in take_away takeaway takeout come_again kasse
        kassierer bedienung bediener einkauf besuch caisse caissier couverts visite cajero caja
        atendido visita cassiere arrivederci kassa kassier bezoek""",
    "greeting": """thank thanks you welcome please copy original duplicate danke dank vielen
        willkommen bitte merci bienvenue gracias bienvenido grazie bedankt welkom kopie copie
        copia duplicata duplicado official simplified triplicate triplicado kopia kopi""",
    "filler own": "our unsere unser notre nuestro nostro ons onze sales_order",
    "filler": """of the a for in at and your our is this sales sale current new der die das für
        ihr ihre unsere und im zum zzgl zuzüglich zuzügl plus de la les des en et votre notre
        pour l d el los y su por di della da e het uw ons op datos dati gegevens coordonnées
        information info daten angaben vente venta vendita verkauf verkoop""",
}

# Words that end German, Dutch and Nordic compounds, whose first part may be unknown.
COMPOUND_HEADS = """rechnung betrag beitrag summe steuer nummer nr datum preis kosten rabatt gebühr
    zeitraum straße strasse str weg platz bedrag factuur prijs korting straat laan dato bank"""
